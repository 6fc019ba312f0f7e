#include "tests/lookup/fixture.h"

#include <boost/json/parse.hpp>

#include "parse/json_text.h"

namespace sluice::test {

Finished LookupFixture::look_up(const Lines& records, Lines words) {
  std::string text;
  for (const std::string& record : records) text += record + '\n';
  write_file(scratch / "input", text);
  return look_up_in("-", std::move(words), scratch / "input");
}

Finished LookupFixture::look_up_in(const std::string& source, Lines words, const fs::path& input) {
  fs::remove(scratch / "summary");
  words.insert(words.begin(), {"lookup", source, "--summary", scratch / "summary"});
  Variables all = variables;
  all["XDG_STATE_HOME"] = scratch / "state";
  Finished finished = run_sluice(words, all, input);
  if (finished.status == 2) return finished;
  EXPECT_LE(finished.status, 1) << finished.errors;
  const std::int64_t read = counted("records", "read");
  EXPECT_EQ(read, counted("records", "delivered") + counted("records", "rejected") +
                      counted("records", "withheld"));
  EXPECT_EQ(read, counted("lookups", "found") + counted("lookups", "missing") +
                      counted("lookups", "failed") + counted("lookups", "unfinished"));
  return finished;
}

std::int64_t LookupFixture::counted(const char* group, const char* name) const {
  return boost::json::parse(read_file(scratch / "summary")).at(group).at(name).as_int64();
}

Lines LookupFixture::with_ids(const Lines& ids) {
  Lines records;
  for (const std::string& id : ids) records.push_back(R"({"id":)" + parse::json_string(id) + '}');
  return records;
}

Lake& LookupFixture::use_lake(const Lines& lake_options) {
  base = "az://data/in/";
  return start_lake(lake_options);
}

}  // namespace sluice::test

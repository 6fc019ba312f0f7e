#include "tests/transfer/transfer_fixture.h"

#include <random>

#include <boost/json/parse.hpp>

namespace sluice::test {

Tree tree_of(const fs::path& folder) {
  Tree tree;
  if (!fs::exists(folder)) return tree;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (!entry.is_regular_file()) continue;
    const std::string bytes = read_file(entry);
    tree[entry.path().lexically_relative(folder)] =
        bytes.size() <= 200 ? bytes
                            : std::to_string(bytes.size()) + " bytes, hash " +
                                  std::to_string(std::hash<std::string>()(bytes));
  }
  return tree;
}

std::string noise(std::size_t size, unsigned seed) {
  std::minstd_rand random(seed);
  std::string bytes(size, '\0');
  for (char& byte : bytes) byte = static_cast<char>(random() >> 8);
  return bytes;
}

Finished TransferFixture::sluice(Lines words, const fs::path& input) {
  fs::remove(scratch / "summary");
  words.insert(words.end(), {"--summary", scratch / "summary"});
  Variables all = variables;
  all["XDG_STATE_HOME"] = scratch / "state";
  Finished finished = run_sluice(words, all, input);
  if (finished.status == 2) return finished;

  const boost::json::value summary = boost::json::parse(read_file(scratch / "summary"));
  EXPECT_EQ(summary.at("ok").as_bool(), finished.status == 0) << finished.errors;
  // What is unfinished is what the other counts leave over.
  if (summary.at("stopped_because").is_null() && std::ranges::count(words, "--limit") == 0) {
    EXPECT_EQ(summary.at("files").at("unfinished"), 0) << summary;
  }
  return finished;
}

std::int64_t TransferFixture::counted(const char* group, const char* name) const {
  return boost::json::parse(read_file(scratch / "summary")).at(group).at(name).as_int64();
}

void TransferFixture::put(const std::string& name, std::string_view bytes) const {
  write_file(in / name, bytes);
  fs::last_write_time(in / name, fs::last_write_time(in / name) - std::chrono::hours(1));
}

Tree TransferFixture::put_variety() const {
  for (const char* name : {"a.txt", "sub/a b+c&d=100%25.csv", "sub/deep/Tromsø 日本", "_SUCCESS"})
    put(name, name);
  put("empty", "");
  put("sub/middling.bin", noise(200'000, 2));
  put("large.bin", noise(3'300'000));
  return tree_of(in);
}

}  // namespace sluice::test

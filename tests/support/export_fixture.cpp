#include "tests/support/export_fixture.h"

#include <set>
#include <unordered_map>

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

namespace sluice::test {

Lines read_records(const fs::path& folder, bool in_order) {
  std::set<fs::path> parts;
  std::error_code missing;
  for (const auto& entry : fs::recursive_directory_iterator(folder, missing)) {
    if (entry.path().filename().native().starts_with("part-") &&
        entry.path().parent_path().filename() != "staging") {
      parts.insert(entry);
    }
  }
  if (!in_order && !parts.empty() && parts.begin()->extension() != ".jsonl") parts = {folder};
  Lines records;
  for (const fs::path& part : parts) {
    const Finished read = part.extension() == ".jsonl" ? Finished{0, read_file(part), ""}
                                                       : run_sluice({"export", part, "-r"});
    EXPECT_EQ(read.status, 0) << read.errors;
    for (std::string& line : split_lines(read.output)) {
      if (line.find(R"("records":[)") == std::string::npos) {
        records.push_back(std::move(line));
        continue;
      }
      const boost::json::value page = boost::json::parse(line);
      for (const auto& record : page.at("records").as_array())
        records.push_back(boost::json::serialize(record));
    }
  }
  return records;
}

ExportFixture::ExportFixture() {
  std::signal(SIGPIPE, SIG_IGN);
  fs::create_directories(in);
  options.source = in;
  options.destination = out;
  options.select.recursive = true;
}

engine::Summary ExportFixture::run() {
  problems.clear();
  engine::Options trusting = options;
  if (variables.contains("SSL_CERT_FILE"))
    trusting.access.http.ca_file = variables["SSL_CERT_FILE"];
  const auto keep = [this](const engine::Problem& problem) { problems.push_back(problem); };
  engine::Summary summary =
      engine::Export(trusting, io::Environment(variables), {keep, adjust}).run();

  const auto& records = summary.records;
  EXPECT_EQ(records.read,
            records.delivered + records.filtered + records.rejected + records.withheld);
  EXPECT_LE(summary.files.unfinished, summary.stopped_because.empty() ? 0 : summary.files.listed);
  return summary;
}

void ExportFixture::set_flags(const Lines& words) {
  const auto& specs = engine::export_option_specs();
  for (auto word = words.begin(); word != words.end(); ++word) {
    const auto spec = std::ranges::find(specs, word->substr(2), &engine::OptionSpec::name);
    ASSERT_TRUE(spec != specs.end()) << *word;
    engine::set_option(options, *spec, spec->value_name.empty() ? "" : *++word);
  }
}

void ExportFixture::use_small_pieces(std::size_t threads, std::size_t chunk_bytes,
                                     std::size_t section_bytes) {
  options.threads = threads;
  options.fresh = true;
  adjust = [=](pipeline::Budget& budget) {
    budget.chunk_bytes = chunk_bytes;
    budget.batch_bytes = 8 * chunk_bytes;
    budget.section_bytes = section_bytes;
  };
}

void ExportFixture::add_table(const std::string& name, std::size_t rows,
                              std::string (*wrap)(std::string_view)) {
  Table table = numbered_table(next_id_, rows);
  next_id_ += rows;
  write_file(in / name, wrap != nullptr ? wrap(table.csv) : table.csv);
  expected.push_back(std::move(table.records));
}

void ExportFixture::add_tables(std::size_t files, std::size_t rows) {
  for (std::size_t index = 0; index < files; ++index) {
    add_table("d" + std::to_string(index % 7) + "/f" + std::to_string(expected.size()) + ".csv",
              rows);
  }
}

Lake& ExportFixture::start_lake(const Lines& lake_options) {
  Lake& lake = lake_.emplace(scratch / "lake", lake_options);
  options.source = "az://data/in/";
  variables = lake.with_key();
  return lake;
}

Lines ExportFixture::all_records() const {
  Lines records;
  for (const Lines& file : expected) records.insert(records.end(), file.begin(), file.end());
  return records;
}

void ExportFixture::expect_all_records() const {
  const Lines lines = read_parts(out);
  std::unordered_map<std::string_view, std::size_t> places;
  for (std::size_t place = 0; place < lines.size(); ++place) {
    ASSERT_TRUE(places.emplace(lines[place], place).second) << "doubled: " << lines[place];
  }
  for (const Lines& file : expected) {
    std::size_t earliest = 0;
    for (const std::string& record : file) {
      const auto found = places.find(record);
      ASSERT_TRUE(found != places.end()) << "lost: " << record;
      ASSERT_GE(found->second, earliest) << "out of order: " << record;
      earliest = found->second;
      places.erase(found);
    }
  }
  ASSERT_TRUE(places.empty()) << "not expected: " << places.begin()->first;
}

std::vector<boost::json::value> ExportFixture::rejects() const {
  std::vector<boost::json::value> found;
  for (const std::string& line : split_lines(read_file(out / "_sluice/rejects.jsonl")))
    found.push_back(boost::json::parse(line));
  return found;
}

std::string ExportFixture::only_problem() const {
  if (problems.size() != 1) return std::to_string(problems.size()) + " problems";
  return problems[0].path + ": " + problems[0].cause;
}

}  // namespace sluice::test

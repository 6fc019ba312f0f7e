// Holds sorting, grouping and paging to a model that keeps everything in memory, whatever the
// budget, the chunks and the threads.
#include <random>

#include <boost/json/parse.hpp>
#include <fmt/format.h>

#include "tests/support/export_fixture.h"

namespace sluice::test {
namespace {

namespace json = boost::json;

constexpr int missing = 1000;

// The spellings of each value, from the lowest value to the highest.
using Ladder = std::vector<Lines>;

const std::array<Ladder, 3>& ladders() {
  static const std::string stem = '"' + std::string(150, 'p');
  static const std::array<Ladder, 3> all{
      Ladder{{R"("\u0000")"},
             {R"("\u0000\u0000")"},
             {R"("\u0001")"},
             {R"("\n")", R"("\u000a")"},
             {R"("\"")"},
             {R"("10")", "10"},
             {R"("9")", "9"},
             {R"("A")", R"("\u0041")"},
             {R"("a")"},
             {R"("a\u0000")"},
             {R"("abcdefgh")"},
             {R"("abcdefghijklmnop")"},
             {R"("abcdefghijklmnopq")"},
             {stem + '"'},
             {stem + "a\""},
             {stem + "b\""},
             {R"("é")", R"("\u00e9")"},
             {R"("\uffff")"},
             {R"("😀")", R"("\ud83d\ude00")"}},
      Ladder{{"-1e400"},
             {"-1e41"},
             {"-10", R"("-010")"},
             {"-1.005"},
             {"-1", "-1.000"},
             {"-0.001", "-1e-3"},
             {"-1e-50"},
             {"0", "-0", R"("0.00")", "0e9"},
             {"1e-50"},
             {"0.5", R"(".5")"},
             {"1", R"(" +1 ")"},
             {"1.005"},
             {"9"},
             {"10", "1e1", "100e-1"},
             {"9007199254740992"},
             {"9007199254740993"},
             {"1e39"},
             {"1e40"}},
      Ladder{{R"("0001-01-01")"},
             {R"("1969-12-31T23:59:59.5Z")"},
             {R"("1970-01-01")", R"("1 Jan 1970")"},
             {R"("2024-02-29T09:00:00Z")", R"("2024-02-29 11:00:00+02:00")"},
             {R"("2024-02-29T09:00:00.000000001Z")"},
             {R"("2024-02-29T05:00:00-05:00")"},
             {R"("9999-12-31")"}}};
  return all;
}

constexpr std::array<std::string_view, 3> paths{"t", "in.n", "d"};
constexpr std::array<std::string_view, 3> kinds{"text", "number", "date"};

struct Row {
  std::string json;
  std::array<int, 3> ranks;
  std::size_t file;
  std::size_t number;
};

struct Key {
  std::size_t field;
  bool is_descending;
};

using Rows = std::vector<Row>;

class OrderModel : public ExportFixture {
 protected:
  std::size_t below(std::size_t limit) { return random_() % limit; }

  Row make_row(std::size_t file, std::size_t number, std::size_t variety) {
    Row row{{}, {}, file, number};
    std::array<std::string, 3> values;
    for (std::size_t field = 0; field < 3; ++field) {
      const Ladder& ladder = ladders()[field];
      const std::size_t rank = below(std::min(variety, ladder.size())) * 11 % ladder.size();
      const bool is_missing = below(8) == 0;
      row.ranks[field] = is_missing ? missing : static_cast<int>(rank);
      values[field] = !is_missing ? ladder[rank][below(ladder[rank].size())]
                                  : Lines{"null", R"("")", ""}[below(3)];
    }
    const auto member = [](std::string_view name, const std::string& value) {
      return value.empty() ? "" : fmt::format(R"(, "{}": {})", name, value);
    };
    row.json = fmt::format(R"({{"id":"{}/{}"{},"in":{{"x":[]{}}}{},"pad":"{}"}})", file, number,
                           member("t", values[0]), member("n", values[1]), member("d", values[2]),
                           std::string(below(30) == 0 ? 900 : below(20), '.'));
    return row;
  }

  // The first row of each file has every field, so that none is taken for a misspelling.
  std::vector<Rows> write_files() {
    fs::remove_all(in);
    std::vector<Rows> files(1 + below(5));
    const std::size_t variety = 1 + below(25);
    for (std::size_t file = 0; file < files.size(); ++file) {
      std::string text;
      for (std::size_t rows = 1 + below(300); files[file].size() < rows;) {
        Row row = make_row(file, files[file].size() + 1, variety);
        if (files[file].empty() && std::ranges::count(row.ranks, missing) > 0) continue;
        text += row.json + '\n';
        files[file].push_back(std::move(row));
      }
      write_file(in / fmt::format("{}.jsonl", file), text);
    }
    write_file(in / "1-broken.json", R"([{"t":"a","in":{"n":1},"d":"2024-01-01"},)");
    return files;
  }

  void choose_resources() {
    const std::size_t chunk_bytes = Lines::size_type{64} << below(8);
    const std::size_t run_bytes = Lines::size_type{300} << below(10);
    const std::size_t block_bytes = Lines::size_type{1} << below(13);
    const std::size_t spare_bytes = 8000 + (below(2) == 0 ? 0 : below(100'000));
    const std::size_t group_bytes = below(2) == 0 ? 200 : 1 << 20;
    options.threads = 1 + below(4);
    options.part_bytes = below(2) == 0 ? 20'000 : 1 << 30;
    adjust = [=](pipeline::Budget& budget) {
      budget.chunk_bytes = chunk_bytes;
      budget.batch_bytes = 8 * chunk_bytes;
      budget.sort = {run_bytes, block_bytes, spare_bytes, 10};
      budget.group_bytes = group_bytes;
    };
  }

 private:
  std::mt19937 random_{1};
};

void sort_rows(Rows& rows, const std::vector<Key>& keys) {
  std::ranges::stable_sort(rows, [&](const Row& left, const Row& right) {
    for (const auto [field, is_descending] : keys) {
      const int first = left.ranks[field];
      const int second = right.ranks[field];
      if (first == second) continue;
      return is_descending && first != missing && second != missing ? first > second
                                                                    : first < second;
    }
    return false;
  });
}

std::vector<Rows> group_rows(const Rows& rows, const std::vector<Key>& keys, bool joins_empty) {
  std::vector<Rows> groups;
  for (const Row& row : rows) {
    const auto joins = [&](const Key& key) {
      const int rank = row.ranks[key.field];
      return rank == groups.back().back().ranks[key.field] && (joins_empty || rank != missing);
    };
    if (keys.empty() || groups.empty() || !std::ranges::all_of(keys, joins)) groups.emplace_back();
    groups.back().push_back(row);
  }
  return groups;
}

std::string json_of(const Rows& rows, bool is_group) {
  Lines texts;
  for (const Row& row : rows) texts.push_back(row.json);
  return is_group ? fmt::format("[{}]", fmt::join(texts, ",")) : texts.front();
}

// What a job comes to for one series of pages: a file, or the whole export.
struct Job {
  std::vector<Key> sort_keys;
  std::vector<Key> group_keys;
  bool joins_empty = false;
  bool has_pages = false;
  bool has_trace_keys = false;
  std::size_t page_size = 0;
  std::size_t page_bytes = 0;

  Lines lines(Rows rows, const std::string& prefix, const std::string& source,
              Lines& rejected) const {
    sort_rows(rows, sort_keys);
    Lines result;
    Lines records;
    Lines keys;
    const auto page = [&](const std::string& index) {
      return fmt::format(
          R"({{"id":"{}-{}","source":"{}","index":{},"records":[{}]{}}})", prefix, index, source,
          index, fmt::join(records, ","),
          has_trace_keys ? fmt::format(R"(,"trace_keys":[{}])", fmt::join(keys, ",")) : "");
    };
    const auto fits = [&] { return page(std::string(20, '9')).size() < page_bytes; };
    const auto close = [&] {
      if (!records.empty()) result.push_back(page(std::to_string(result.size())));
      records.clear();
      keys.clear();
    };
    for (const Rows& group : group_rows(rows, group_keys, joins_empty)) {
      const std::string record = json_of(group, !group_keys.empty());
      const std::string key = fmt::format(R"("{0}/{1}@{1}")", group[0].file, group[0].number);
      if (!has_pages) {
        result.push_back(record);
        continue;
      }
      Lines open_records = std::exchange(records, {record});
      Lines open_keys = std::exchange(keys, {key});
      const bool fits_alone = fits();
      records = open_records;
      keys = open_keys;
      if (!fits_alone) {
        for (const Row& row : group)
          rejected.push_back(fmt::format("{}.jsonl:{}", row.file, row.number));
        continue;
      }
      records.push_back(record);
      keys.push_back(key);
      if (records.size() > page_size || !fits()) {
        records = open_records;
        keys = open_keys;
        close();
        records = {record};
        keys = {key};
      }
    }
    close();
    return result;
  }
};

TEST_F(OrderModel, SortsGroupsAndPagesAgreeWithIt) {
  const engine::Options plain = options;
  std::uint64_t spilled = 0;
  std::uint64_t rejected_in_all = 0;
  for (int round = 0; round < 60 && !HasFailure(); ++round) {
    const std::vector<Rows> files = write_files();
    Job job{{}, {}, below(2) == 0, below(2) == 0, below(2) == 0, 1 + below(30), 700 + below(6000)};
    const bool by_file = below(3) == 0;
    const std::size_t first_field = below(3);
    const std::size_t grouped = below(2) == 0 ? 1 + below(2) : 0;
    const bool is_adjacent = grouped > 0 && below(4) == 0;
    Lines flags{"--fresh", "--sort-scope", by_file ? "file" : "export"};
    for (std::size_t count = std::max(grouped, 1 + below(3)); job.sort_keys.size() < count;) {
      const Key key{(first_field + job.sort_keys.size()) % 3, below(2) == 0};
      job.sort_keys.push_back(key);
      flags.insert(flags.end(),
                   {"--sort-by", fmt::format("{}:{}:{}", paths[key.field], kinds[key.field],
                                             key.is_descending ? "desc" : "asc")});
    }
    // Adjacent groups are made of the last keys, which are not together in the output.
    for (std::size_t index = 0; index < grouped; ++index) {
      job.group_keys.push_back(
          job.sort_keys[is_adjacent ? job.sort_keys.size() - 1 - index : index]);
      flags.insert(flags.end(), {"--group-by", std::string(paths[job.group_keys.back().field])});
    }
    if (is_adjacent) flags.emplace_back("--group-adjacent");
    if (grouped > 0 && job.joins_empty) flags.emplace_back("--group-empty");
    if (job.has_pages) {
      flags.insert(flags.end(), {"--format", "pages", "--page-size", std::to_string(job.page_size),
                                 "--page-bytes", std::to_string(job.page_bytes)});
    }
    if (job.has_trace_keys) flags.insert(flags.end(), {"--trace-key", "{{record.id}}@{{line}}"});
    SCOPED_TRACE(fmt::format("round {}: {}", round, fmt::join(flags, " ")));
    options = plain;
    set_flags(flags);

    std::optional<Lines> first_result;
    for (int attempt = 0; attempt < 2; ++attempt) {
      choose_resources();
      const engine::Summary summary = run();
      ASSERT_EQ(summary.stopped_because, "");
      ASSERT_EQ(summary.files.failed, 1);
      spilled += summary.bytes.spilled;

      // Files come in no fixed order, unless they are sorted together.
      std::vector<Lines> series(by_file ? files.size() : 1);
      for (const std::string& line : read_parts(out))
        series[by_file ? line[line.find(R"({"id":")", job.has_pages ? 1 : 0) + 7] - '0' : 0]
            .push_back(line);
      Lines result;
      Lines rejected;
      for (std::size_t index = 0; index < series.size(); ++index) {
        Rows rows = files[index];
        for (const Rows& more : std::span(files).subspan(by_file ? files.size() : 1))
          rows.insert(rows.end(), more.begin(), more.end());
        const std::string prefix = series[index].empty() || !job.has_pages
                                       ? std::string(32, '0')
                                       : series[index][0].substr(7, 32);
        const std::string source = by_file ? in / fmt::format("{}.jsonl", index) : in / "";
        ASSERT_EQ(series[index], job.lines(rows, prefix, source, rejected));
        result.insert(result.end(), series[index].begin(), series[index].end());
      }
      ASSERT_EQ(first_result.value_or(result), result);
      first_result = result;

      Lines reported;
      for (const json::value& reject : rejects()) {
        reported.push_back(fmt::format(
            "{}:{}", fs::path(reject.at("file").as_string().c_str()).filename().native(),
            reject.at("line").as_int64()));
      }
      ASSERT_EQ(sorted(reported), sorted(rejected));
      ASSERT_EQ(summary.records.rejected, rejected.size());
      rejected_in_all += rejected.size();
    }
  }
  EXPECT_GT(spilled, 0);
  EXPECT_GT(rejected_in_all, 0);
}

TEST_F(OrderModel, UnsortedPagesAgreeWithIt) {
  options.format = engine::OutputFormat::pages;
  options.fresh = true;
  for (int round = 0; round < 20 && !HasFailure(); ++round) {
    const Rows rows = write_files().front();
    options.source = in / "0.jsonl";
    const Job job{{}, {}, false, true, false, 1 + below(30), 700 + below(3000)};
    options.page_size = job.page_size;
    options.page_bytes = job.page_bytes;
    choose_resources();
    const engine::Summary summary = run();
    const Lines pages = read_parts(out);
    Lines rejected;
    ASSERT_EQ(pages, job.lines(rows, pages.at(0).substr(7, 32), options.source, rejected));
    ASSERT_EQ(summary.records.rejected, rejected.size());
    ASSERT_EQ(summary.pages, pages.size());
  }
}

}  // namespace
}  // namespace sluice::test

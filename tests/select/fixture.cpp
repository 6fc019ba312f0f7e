#include "tests/select/fixture.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <array>

#include <boost/asio/post.hpp>
#include <boost/asio/use_awaitable.hpp>

#include "engine/templating.h"

namespace sluice::test {
namespace {

class Collector final : public engine::Selection::Visitor {
 public:
  Collector(io::EventLoop& loop, engine::Selection& selection)
      : loop_(loop), selection_(selection) {}

  io::Async<> run(std::size_t memory_bytes) {
    try {
      co_await selection_.walk(*this, memory_bytes);
    } catch (const std::exception& error) {
      ADD_FAILURE() << error.what();
    }
    selection_.cancel();
  }

  Lines paths;
  int most_at_once = 0;
  int ends_of_listing = 0;

 private:
  io::Async<> visit(io::FileEntry file) override {
    paths.emplace_back(selection_.relative(file.path));
    most_at_once = std::max(most_at_once, ++at_once_);
    co_await boost::asio::post(loop_, boost::asio::use_awaitable);
    --at_once_;
  }

  void listed_all() override { ++ends_of_listing; }

  io::EventLoop& loop_;
  engine::Selection& selection_;
  int at_once_ = 0;
};

}  // namespace

void SelectFixture::add(const std::string& path, std::size_t size, std::int64_t modified) const {
  write_file(in / path, std::string(size, 'x'));
  const std::array<timespec, 2> times{timespec{modified, 0}, timespec{modified, 999'000'000}};
  ASSERT_EQ(utimensat(AT_FDCWD, (in / path).c_str(), times.data(), 0), 0);
}

void SelectFixture::add_all(const Lines& paths) const {
  for (const std::string& path : paths) add(path);
}

Lake& SelectFixture::start_lake(const Lines& options) {
  Lake& lake = lake_.emplace(scratch / "lake", options);
  variables = lake.with_key();
  requests_seen_.clear();
  return lake;
}

Lines SelectFixture::select(const std::string& source, const Lines& flags) {
  const std::string base = lake_ ? "in/" : in.native() + '/';
  engine::Options options;
  options.source = source.find("://") != std::string::npos
                       ? source
                       : (lake_ ? "az://data/" : "") + base + source;
  if (lake_) options.access.http.ca_file = (*lake_)["ca_file"];
  for (auto word = flags.begin(); word != flags.end(); ++word) {
    const engine::OptionSpec& spec =
        engine::option_named(*word == "-r" ? "recursive" : word->substr(2));
    engine::set_option(options, spec, spec.value_name.empty() ? "" : *++word);
  }
  parse::templates::RunFacts run = engine::facts_of_run(options);
  run.started = {now};

  io::EventLoop loop{1};
  engine::Ledger ledger(std::nullopt, nullptr);
  engine::Selection selection(loop, options, options.access, io::Environment(variables), run,
                              ledger, manner);
  for (const std::string& place : own_places)
    selection.leave_out(selection.store().identity(base + place));
  Collector collector(loop, selection);
  io::spawn(loop, collector.run(memory_bytes));
  loop.run();

  summary = ledger.summary();
  root = selection.root().substr(std::min(base.size(), selection.root().size()));
  const auto& files = summary.files;
  EXPECT_EQ(files.listed, collector.paths.size() + files.markers + files.left_out +
                              files.unsettled + files.failed);
  EXPECT_EQ(collector.ends_of_listing, 1);
  if (!manner.in_order) return sorted(collector.paths);
  EXPECT_LE(collector.most_at_once, 1);
  return collector.paths;
}

std::string SelectFixture::refusal(const std::string& source, const Lines& flags) {
  try {
    select(source, flags);
  } catch (const io::UsageError& error) {
    return error.what();
  }
  return "it was accepted";
}

Lines SelectFixture::requested(const std::string& operation) {
  const std::vector<Lake::Request> all = lake_->requests("operation", operation);
  Lines paths;
  for (std::size_t& seen = requests_seen_[operation]; seen < all.size(); ++seen) {
    std::string path = all[seen].at("path");
    if (path.ends_with('/')) path.pop_back();
    paths.push_back(path.substr(std::string_view("data/").size()));
  }
  return sorted(paths);
}

}  // namespace sluice::test

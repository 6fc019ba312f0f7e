#include <deque>

#include <fmt/core.h>

#include "engine/lookup/place.h"
#include "engine/lookup/readers.h"
#include "parse/format_error.h"

namespace sluice::engine::lookup {
namespace {

constexpr std::size_t files_at_once = 16;

// One file's records, each with a comma in front.
class Collector final : public RecordTaker {
 public:
  // `total` is the size of the whole result so far.
  Collector(Context& context, const Room::Ticket& ticket, std::size_t file,
            std::atomic<std::size_t>& total)
      : context_(context),
        ticket_(ticket),
        file_(file),
        total_(total),
        reading_(context.room),
        collected_(context.room) {}

  bool may_go_on(std::size_t held_bytes) override {
    reading_.raise_to(held_bytes);
    return context_.room.lets_grow(ticket_, file_);
  }

  void add(const pipeline::Records& records) override {
    total_ += records.text.size();
    if (total_ >= context_.max_result_bytes()) throw context_.result_too_large();
    const std::size_t start = text.size();
    // With room for the bracket that closes the result.
    const std::size_t needed = start + records.text.size() + 1;
    if (needed > text.capacity()) text.reserve(capacity_for(needed));
    text.append(1, ',').append(records.text, 0, records.text.size() - 1);
    for (const std::uint32_t end : records.ends.first(records.size() - 1)) text[start + end] = ',';
    collected_.raise_to(resident_bytes(text));
  }

  // A result with a row less would pass for a whole one.
  void reject(const std::string& member, const pipeline::Origin& origin, std::string_view cause,
              std::string_view /*raw*/) override {
    throw parse::FormatError(
        fmt::format("line {}{}: {}", origin.line, member.empty() ? "" : " of " + member, cause));
  }

  void end() {
    reading_.set(0);
    has_ended = true;
  }

  std::string text;
  std::uint64_t file_bytes = 0;
  bool has_ended = false;

 private:
  // Each move of the text costs a copy and fresh pages.
  std::size_t capacity_for(std::size_t needed) const {
    if (text.empty() && file_bytes < FileStart::max_bytes) return needed + needed / 8;
    const std::size_t likely = std::max<std::uint64_t>(needed, file_bytes) * 9 / 4;
    return std::min(likely < large_text_bytes ? likely : 2 * likely, context_.max_result_bytes());
  }

  Context& context_;
  const Room::Ticket& ticket_;
  std::size_t file_;
  std::atomic<std::size_t>& total_;
  Room::Hold reading_;
  Room::Hold collected_;
};

std::string as_array(std::string elements) {
  if (elements.empty()) return "[]";
  elements.front() = '[';
  elements += ']';
  return elements;
}

class Records final : public PathResolver {
 public:
  explicit Records(Context& run)
      : PathResolver(run, "--records", run.options.lookup.records, Traffic::transfers),
        readers_(run.loop, run.options, run.plan, run.budget, run.budget.open_files * files_at_once,
                 run.ledger, run.bytes_read) {
    context.room.on_room = [this] { readers_.wake(); };
  }

  io::Async<std::string> answer(const Question& question, Room::Ticket& ticket) override {
    const std::optional<std::string> path = plain_path(question);
    if (path && !path->empty() && !path->ends_with('/')) {
      std::atomic<std::size_t> total = 0;
      Collector collector(context, ticket, 0, total);
      bool is_file = false;
      const std::exception_ptr failure =
          co_await io::failure_of(read_if_file(*path, ticket, collector, is_file));
      if (failure) blame(*path, failure);
      if (is_file) co_return as_array(std::move(collector.text));
    }
    co_return co_await read_matches(question, ticket);
  }

  void finish() override { readers_.finish(); }

  void cancel() override {
    PathResolver::cancel();
    readers_.wake();
  }

 private:
  io::Async<> read_if_file(const std::string& path, const Room::Ticket& ticket,
                           Collector& collector, bool& is_file) {
    const Room::Hold first =
        co_await context.room.reserve(ticket, 0, FileStart::max_bytes, Room::Purpose::to_begin);
    const std::optional<FileStart> start = co_await start_file(store(), path);
    is_file = start.has_value();
    if (start) co_await read(*start, ticket, 0, collector);
  }

  io::Async<std::string> read_matches(const Question& question, Room::Ticket& ticket) {
    Matches matches = co_await find(question, ticket, Wanted::data_files);
    std::atomic<std::size_t> total = 0;
    std::deque<Collector> collectors;
    const std::function<io::Async<>(std::size_t)> read_one = [&](std::size_t index) {
      collectors.emplace_back(context, ticket, index, total);
      return read_match(std::move(matches.entries[index]), ticket, index, collectors);
    };
    co_await io::for_each_index(context.loop, matches.entries.size(), files_at_once, read_one);
    std::string elements;
    elements.reserve(total + 1);
    for (Collector& collector : collectors) elements += std::exchange(collector.text, {});
    co_return as_array(std::move(elements));
  }

  io::Async<> read_match(io::FileEntry file, Room::Ticket& ticket, std::size_t index,
                         std::deque<Collector>& collectors) {
    const FileStart start{std::move(file)};
    const std::exception_ptr failure =
        co_await io::failure_of(read(start, ticket, index, collectors[index]));
    collectors[index].end();
    while (ticket.first_file < collectors.size() && collectors[ticket.first_file].has_ended)
      ++ticket.first_file;
    context.room.serve();
    if (failure) blame(start.file.path, failure);
  }

  io::Async<> read(const FileStart& start, const Room::Ticket& ticket, std::size_t index,
                   Collector& collector) {
    if (start.file.is_stream)
      throw io::StoreError(io::Failure::this_path, "it is a pipe or a device, and not a file");
    collector.file_bytes = start.file.size;
    // Its buffers and its stack are worth about a start, however small it is.
    const std::size_t bytes =
        (start.bytes.empty() ? FileStart::max_bytes : 0) +
        context.budget.reservation_for(start.file.size - start.bytes.size(), false);
    const Room::Hold ranges =
        co_await context.room.reserve(ticket, index, bytes, Room::Purpose::to_go_on);
    const FileCounts counts = co_await readers_.read(store(), start, collector);
    context.ledger.add(counts, true);
  }

  Readers readers_;
};

}  // namespace

std::unique_ptr<Resolver> resolve_records(Context& context) {
  return std::make_unique<Records>(context);
}

}  // namespace sluice::engine::lookup

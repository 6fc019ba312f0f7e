#include "engine/lookup/window.h"

#include <array>

#include <fmt/core.h>

#include "engine/reject_log.h"
#include "parse/fields/member_splitter.h"
#include "parse/values/text.h"

namespace sluice::engine::lookup {
namespace {

using State = Answer::State;

constexpr std::string_view usual_field = "lookup";
// A slot, its row and its share of an answer.
constexpr std::size_t slot_bytes = 256;

}  // namespace

Window::Window(Context& context, Resolver& resolver, Destination& destination, Sizes sizes)
    : context_(context),
      resolver_(resolver),
      destination_(destination),
      field_(context.options.lookup.into.empty() ? usual_field : context.options.lookup.into),
      field_prefix_(parse::fields::member_prefix(field_)),
      max_bytes_(sizes.record_bytes),
      answers_(context, resolver, sizes.cache_bytes,
               [this] {
                 has_room_.notify();
                 if (is_front_ready()) has_news_.notify();
               }),
      has_room_(context.loop),
      has_news_(context.loop),
      writing_(context.loop, 1) {}

bool Window::has_room() const {
  return context_.ledger.stopping() || (bytes_ < max_bytes_ && answers_.has_room());
}

bool Window::is_front_ready() const {
  if (slots_.empty()) return false;
  const std::shared_ptr<Answer>& answer = slots_.front().answer;
  return !answer || answer->state != State::pending || context_.ledger.stopping();
}

io::Async<> Window::add(std::shared_ptr<Parcel> parcel) {
  for (Parcel::Row& row : parcel->rows) {
    while (!has_room()) {
      has_news_.notify();
      co_await has_room_.wait();
    }
    Slot slot{parcel, &row};
    if (row.cause.empty() && !context_.ledger.stopping()) look_up(slot);
    bytes_ += slot_bytes + row.size;
    slots_.push_back(std::move(slot));
  }
  has_news_.notify();
}

void Window::look_up(Slot& slot) {
  Parcel::Row& row = *slot.row;
  const std::string_view record = slot.parcel->text_of(row);
  if (!record.starts_with('{')) {
    row.cause = "the record is not an object, so it has no place for the result";
    return;
  }
  slot.replaced = value_in_the_way(record);
  if (!slot.replaced.empty() && context_.options.lookup.into.empty()) {
    row.cause = fmt::format(
        "the record has a field \"{0}\" already; name another with --into, or replace it with "
        "--into {0}",
        field_);
    return;
  }
  try {
    resolver_.ask({.run = &context_.run,
                   .file = &slot.parcel->file,
                   .record = record,
                   .line = row.origin.line,
                   .number = row.origin.number},
                  question_);
  } catch (const std::runtime_error& fault) {
    row.cause = io::redact(fault.what());
    return;
  }
  slot.answer = answers_.borrow(question_, front_number_ + slots_.size());
}

// The last one, which is the one that readers of JSON take.
std::string_view Window::value_in_the_way(std::string_view record) const {
  std::string_view value;
  std::string scratch;
  for (parse::JsonItems members(record.data()); members.next();) {
    if (parse::values::text_of(members.key(), scratch) == field_) value = members.json();
  }
  return value;
}

io::Async<> Window::end_file(FileEnd end) {
  while (!has_room()) co_await has_room_.wait();
  bytes_ += slot_bytes;
  slots_.emplace_back().end = std::make_unique<FileEnd>(std::move(end));
  has_news_.notify();
}

void Window::close() {
  is_closed_ = true;
  has_news_.notify();
}

void Window::cancel() {
  has_room_.notify();
  has_news_.notify();
}

io::Async<> Window::run() {
  while (!is_closed_ || !slots_.empty()) {
    std::unique_ptr<FileEnd> end;
    const auto is_full = [&] {
      return end || records_.text.size() + reject_bytes_ >= pipeline::RecordBuffer::usual_bytes;
    };
    while (!is_full() && is_front_ready()) {
      end = std::move(slots_.front().end);
      take_front();
    }
    context_.room.move_on_to(front_number_);
    has_room_.notify();
    // Nothing shows in a folder before its source has ended, so there is no hurry.
    if (is_full() || !rejects_.empty() || (!records_.empty() && !destination_.is_staged())) {
      co_await flush(std::move(end));
    } else if (!is_closed_ || !slots_.empty()) {
      co_await has_news_.wait();
    }
  }
  co_await answers_.join();
}

void Window::take_front() {
  Slot slot = std::move(slots_.front());
  slots_.pop_front();
  ++front_number_;
  bytes_ -= slot_bytes + (slot.row != nullptr ? slot.row->size : 0);
  if (slot.row == nullptr) return;

  const std::shared_ptr<Answer> answer = std::move(slot.answer);
  const State state = answer ? answer->state : State::failed;
  if (context_.ledger.stopping()) {
    ++lookups_.unfinished;
    ++counts_.withheld;
  } else if (state == State::found) {
    ++lookups_.found;
    attach(slot, answer->text);
  } else if (state == State::missing && context_.options.lookup.is_missing_null) {
    ++lookups_.missing;
    attach(slot, "null");
  } else {
    ++(state == State::missing ? lookups_.missing : lookups_.failed);
    if (answer) slot.row->cause = answer->text;
    reject_bytes_ += slot_bytes + slot.row->size;
    rejects_.push_back(std::move(slot));
  }
  if (answer) answers_.give_back(*answer);
}

void Window::attach(const Slot& slot, std::string_view result) {
  const std::string_view record = slot.parcel->text_of(*slot.row);
  parse::PaddedBuffer& out = records_.text;
  out.room_for(record.size() + field_prefix_.size() + result.size() + 1);
  if (slot.replaced.empty()) {
    const bool is_empty = *parse::after_space(record.data() + 1) == '}';
    out.append(record.substr(0, record.size() - 1));
    out.append(std::string_view(field_prefix_).substr(is_empty ? 1 : 0));
    out.append(result);
    out.append("}");
  } else {
    out.append({record.begin(), slot.replaced.begin()});
    out.append(result);
    out.append({slot.replaced.end(), record.end()});
  }
  records_.end_record();
}

io::Async<> Window::flush(std::unique_ptr<FileEnd> end) {
  lookups_.from_cache = answers_.reused();
  const std::function<void()> work = [&] {
    write();
    if (end) conclude(*end);
  };
  try {
    co_await writing_.run(work);
  } catch (const std::exception& error) {
    context_.ledger.stop(error);
  }
  records_done_ += records_.ends.size() + rejects_.size();
  records_.clear();
  rejects_.clear();
  reject_bytes_ = 0;
}

void Window::write() {
  Ledger& ledger = context_.ledger;
  ledger.update([&](Summary& summary) { summary.lookups = lookups_; });
  if (!draft_) draft_.emplace(destination_, true);
  std::uint64_t unwritten = records_.ends.size();
  try {
    draft_->add(records_.view());
    counts_.records += std::exchange(unwritten, 0);
    for (const Slot& slot : rejects_) {
      const std::string& file = slot.parcel->file.source;
      const Parcel::Row& row = *slot.row;
      const std::string_view raw = slot.parcel->text_of(row);
      if (!draft_->rejects) {
        ledger.report({file, row.origin.line, row.cause, std::string(raw)});
      } else {
        draft_->rejects->add({file, row.origin, row.cause, raw});
        if (counts_.rejected < RejectLog::max_reported)
          ledger.report({file, row.origin.line, row.cause});
      }
      ++counts_.rejected;
      ledger.count_errors(1);
    }
  } catch (const std::exception& error) {
    ledger.stop(error);
    counts_.withheld += unwritten;
    has_failed_ = true;
  }
}

void Window::conclude(FileEnd& end) {
  FileCounts counts = std::exchange(counts_, {});
  counts += end.counts;
  const std::array drafts{&draft_.value()};
  if (end.entry && counts.withheld == 0 && !has_failed_) {
    draft_->finish();
    counts.files = 1;
    counts.bytes_written = draft_->bytes_written();
    end.entry->records = counts.records;
    end.entry->rejected = counts.rejected;
    destination_.deliver({std::move(*end.entry)}, counts, drafts);
  } else {
    destination_.withdraw(counts, drafts, false);
  }
  draft_.reset();
}

}  // namespace sluice::engine::lookup

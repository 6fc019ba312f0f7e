#include "pipeline/pager.h"

#include <algorithm>

#include <fmt/format.h>

#include "parse/json_text.h"

namespace sluice::pipeline {
namespace {

constexpr std::size_t max_index_digits = 20;
constexpr std::string_view before_records = R"(,"records":[)";

}  // namespace

Pager::Pager(RecordSink& next, RejectSink& rejects, PageSettings settings)
    : next_(next),
      rejects_(rejects),
      settings_(std::move(settings)),
      before_id_(R"({"id":")" + settings_.id_prefix + '-'),
      after_id_(R"(","source":)" + parse::json_string(settings_.source) + R"(,"index":)") {
  if (const Tags* const tags = settings_.tags) {
    if (tags->trace_key) lists_.push_back({&tags->trace_key, R"(,"trace_keys":[)", true});
    if (tags->data_uri) lists_.push_back({&tags->data_uri, R"(,"data_uris":[)", false});
  }
  // With the longest index, so that whether a record fits does not depend on its place.
  std::size_t envelope = before_id_.size() + after_id_.size() + 2 * max_index_digits +
                         before_records.size() + std::string_view("}\n").size();
  for (const TagList& list : lists_) envelope += list.opening.size();
  room_ = settings_.max_bytes - std::min(envelope, settings_.max_bytes);
}

void Pager::add(const Records& records) {
  lists_.empty() ? add_untagged(records) : add_tagged(records);
  pages_.pass_to(next_);
}

void Pager::add_untagged(const Records& records) {
  for (std::size_t index = 0; index < records.size();) {
    const auto wanted = records.ends.subspan(
        index, std::min(settings_.page_size - entries_, records.size() - index));
    const std::size_t limit = records.start_of(index) + room_ - bytes_;
    const auto fitting = static_cast<std::size_t>(
        (wanted.back() <= limit ? wanted.end() : std::ranges::upper_bound(wanted, limit)) -
        wanted.begin());
    if (fitting > 0) {
      append(records, index, fitting);
      index += fitting;
      if (entries_ == settings_.page_size) close_page();
    } else if (records[index].size() >= room_) {
      rejects_.reject(records.origins[index], "the record " + why_too_long(), records[index]);
      ++index;
    } else {
      close_page();
    }
  }
}

void Pager::add_tagged(const Records& records) {
  for (std::size_t index = 0; index < records.size(); ++index) {
    const std::string_view record = records[index];
    if (const std::string fault = why_unfit(record, records.origins[index]); !fault.empty()) {
      rejects_.reject(records.origins[index], "the record " + fault, record);
      continue;
    }
    if (bytes_ + record.size() + 1 + tag_bytes() > room_) close_page();
    append(records, index, 1);
    bytes_ += tag_bytes();
    for (TagList& list : lists_) list.items += list.next;
    if (entries_ == settings_.page_size) close_page();
  }
}

std::string Pager::why_unfit(std::string_view record, const Origin& origin) {
  if (!lists_.empty()) {
    parse::templates::Scope scope = settings_.scope_of(origin);
    scope.record = record;
    scope.is_group = settings_.holds_groups;
    for (TagList& list : lists_) {
      try {
        render_tag(*list.tag, scope, rendered_);
      } catch (const parse::templates::TemplateError& error) {
        return fmt::format("fails {}: {}", list.is_trace_key ? "--trace-key" : "--data-uri",
                           error.what());
      }
      if (rendered_.empty()) {
        rendered_ = scope.file->source;
        if (list.is_trace_key) rendered_ += number_mark + std::to_string(origin.number);
      }
      list.next.clear();
      parse::append_json_string(list.next, rendered_);
      list.next += ',';
    }
  }
  return record.size() + 1 + tag_bytes() > room_ ? why_too_long() : std::string();
}

std::string Pager::why_too_long() const {
  return fmt::format("does not fit a page of {} bytes; raise --page-bytes, or use --format jsonl",
                     settings_.max_bytes);
}

std::size_t Pager::tag_bytes() const {
  std::size_t bytes = 0;
  for (const TagList& list : lists_) bytes += list.next.size();
  return bytes;
}

// Records are copied as one run, and then their line feeds become commas.
void Pager::append(const Records& records, std::size_t first, std::size_t count) {
  parse::PaddedBuffer& text = pages_.text;
  if (entries_ == 0) {
    const fmt::format_int index(index_);
    const std::string_view digits(index.data(), index.size());
    for (const std::string_view piece : {std::string_view(before_id_), digits,
                                         std::string_view(after_id_), digits, before_records}) {
      text.append(piece);
    }
    origin_ = records.origins[first];
    origin_.records = 0;
  }
  const std::size_t begin = records.start_of(first);
  const std::size_t bytes = records.start_of(first + count) - begin;
  text.append(records.text.substr(begin, bytes));
  char* const copy = text.data() + text.size() - bytes;
  for (std::size_t index = first; index < first + count; ++index) {
    copy[records.ends[index] - begin - 1] = ',';
    origin_.records += records.origins[index].records;
  }
  entries_ += count;
  bytes_ += bytes;
}

void Pager::close_page() {
  parse::PaddedBuffer& text = pages_.text;
  text.data()[text.size() - 1] = ']';
  for (TagList& list : lists_) {
    list.items.back() = ']';
    text.append(list.opening);
    text.append(list.items);
    list.items.clear();
  }
  text.append("}");
  pages_.end_record();
  pages_.origins.push_back(origin_);
  entries_ = 0;
  bytes_ = 0;
  ++index_;
  // Long tags or small pages can make much of one batch.
  if (text.size() > 4 * RecordBuffer::usual_bytes) pages_.pass_to(next_);
}

void Pager::finish() {
  if (entries_ > 0) close_page();
  pages_.pass_to(next_);
}

std::size_t Pager::retained_bytes() const {
  std::size_t bytes = pages_.retained_bytes();
  for (const TagList& list : lists_) bytes += list.items.capacity();
  return bytes;
}

}  // namespace sluice::pipeline

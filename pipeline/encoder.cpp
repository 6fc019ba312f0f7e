#include "pipeline/encoder.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "parse/json_text.h"

namespace sluice::pipeline {
namespace {

class LineEncoder final : public Encoder {
 public:
  explicit LineEncoder(TextSink& sink) : sink_(sink) {}

  void add(const parse::Batch& batch) override {
    if (!batch.text().empty()) sink_.write(batch.text());
  }

 private:
  TextSink& sink_;
};

class PageEncoder final : public Encoder {
 public:
  PageEncoder(TextSink& sink, const PageSettings& settings)
      : sink_(sink),
        before_id_(R"({"id":")" + settings.id_prefix + '-'),
        page_size_(settings.page_size) {
    after_id_ = R"(","source":)";
    parse::append_json_string(after_id_, settings.source);
    after_id_ += R"(,"index":)";
    // With the longest index, so that whether a record fits does not depend on its place.
    const std::size_t envelope = before_id_.size() + after_id_.size() + 2 * max_index_digits +
                                 before_records.size() + after_records.size();
    records_limit_ = settings.max_bytes - std::min(envelope, settings.max_bytes);
  }

  void add(const parse::Batch& batch) override {
    std::span<const std::uint32_t> ends = batch.ends();
    std::size_t begin = 0;
    while (!ends.empty()) {
      const auto wanted = ends.first(std::min(page_size_ - records_, ends.size()));
      const std::size_t limit = begin + records_limit_ - record_bytes_;
      const auto fitting = static_cast<std::size_t>(
          std::upper_bound(wanted.begin(), wanted.end(), limit) - wanted.begin());
      // A page takes at least one record. Those too long for any page are rejected earlier.
      const std::size_t count = records_ == 0 ? std::max<std::size_t>(fitting, 1) : fitting;
      if (count > 0) append_records(batch.text(), begin, ends.first(count));
      if (count < wanted.size() || records_ == page_size_) close_page();
      if (count > 0) begin = ends[count - 1];
      ends = ends.subspan(count);
    }
    flush();
  }

  void finish() override {
    if (records_ > 0) close_page();
    flush();
  }

  std::size_t max_record_bytes() const override { return records_limit_; }
  std::size_t retained_bytes() const override { return text_.capacity(); }
  std::uint64_t pages() const override { return index_; }

 private:
  static constexpr std::size_t max_index_digits = 20;
  static constexpr std::string_view before_records = R"(,"records":[)";
  static constexpr std::string_view after_records = "]}\n";

  // Records are copied as one run, and then their line feeds become commas.
  void append_records(std::string_view text, std::size_t begin,
                      std::span<const std::uint32_t> ends) {
    if (records_ == 0) {
      const fmt::format_int index(index_);
      const std::string_view digits(index.data(), index.size());
      for (const std::string_view piece : {std::string_view(before_id_), digits,
                                           std::string_view(after_id_), digits, before_records}) {
        text_.append(piece);
      }
    }
    const std::size_t offset = text_.size();
    text_.append(text.substr(begin, ends.back() - begin));
    char* const copy = text_.data() + offset;
    for (const std::size_t end : ends) copy[end - begin - 1] = ',';
    records_ += ends.size();
    record_bytes_ += ends.back() - begin;
  }

  void close_page() {
    text_.set_size(text_.size() - 1);
    text_.append(after_records);
    closed_bytes_ = text_.size();
    records_ = 0;
    record_bytes_ = 0;
    ++index_;
  }

  void flush() {
    if (closed_bytes_ == 0) return;
    sink_.write(text_.view().substr(0, closed_bytes_));
    text_.erase_front(std::exchange(closed_bytes_, 0));
  }

  TextSink& sink_;
  std::string before_id_;
  std::string after_id_;
  std::size_t page_size_;
  std::size_t records_limit_ = 0;

  parse::PaddedBuffer text_;  // Closed pages, then the open one.
  std::size_t closed_bytes_ = 0;
  std::uint64_t index_ = 0;
  std::size_t records_ = 0;
  std::size_t record_bytes_ = 0;
};

}  // namespace

std::unique_ptr<Encoder> make_line_encoder(TextSink& sink) {
  return std::make_unique<LineEncoder>(sink);
}

std::unique_ptr<Encoder> make_page_encoder(TextSink& sink, const PageSettings& settings) {
  return std::make_unique<PageEncoder>(sink, settings);
}

}  // namespace sluice::pipeline

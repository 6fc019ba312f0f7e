#pragma once

#include <functional>
#include <string>

#include "pipeline/record_buffer.h"
#include "pipeline/sinks.h"
#include "pipeline/tags.h"

namespace sluice::pipeline {

inline constexpr std::size_t default_page_bytes = 5'000'000;

struct PageSettings {
  std::string id_prefix;
  std::string source;
  std::size_t page_size = 0;
  std::size_t max_bytes = default_page_bytes;

  // Only for trace keys and data URIs.
  const Tags* tags = nullptr;
  std::function<parse::templates::Scope(const Origin&)> scope_of{};
  bool holds_groups = false;
};

// Makes a page of each few records, which need origins:
// {"id":"PREFIX-0","source":"…","index":0,"records":[…],"trace_keys":[…],"data_uris":[…]}
class Pager final : public RecordSink {
 public:
  Pager(RecordSink& next, RejectSink& rejects, PageSettings settings);

  void add(const Records& records) override;
  void finish() override;
  std::size_t retained_bytes() const override;

  // Why no page can take this record, worded to follow "the record"; empty if one can.
  std::string why_unfit(std::string_view record, const Origin& origin);
  std::string why_too_long() const;

  // No record is longer than this and fits.
  std::size_t room() const { return room_; }

 private:
  // One of the lists that follow the records.
  struct TagList {
    const std::optional<parse::templates::Template>* tag;
    std::string_view opening;
    bool is_trace_key;
    std::string next{};  // Of the record in hand, as JSON with a comma after it.
    std::string items{};
  };

  void add_untagged(const Records& records);
  void add_tagged(const Records& records);
  std::size_t tag_bytes() const;
  void append(const Records& records, std::size_t first, std::size_t count);
  void close_page();

  RecordSink& next_;
  RejectSink& rejects_;
  PageSettings settings_;
  std::string before_id_;
  std::string after_id_;
  std::vector<TagList> lists_;
  std::string rendered_;
  std::size_t room_ = 0;  // For records and tags, with a separator for each.

  RecordBuffer pages_;  // Closed pages, then the text of the open one.
  std::uint64_t index_ = 0;
  Origin origin_;  // These three are of the open page.
  std::size_t entries_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace sluice::pipeline

#pragma once

#include "pipeline/pager.h"
#include "pipeline/record_spool.h"
#include "pipeline/sort/keys.h"

namespace sluice::pipeline {

struct GroupSettings {
  const KeySpec& keys;
  bool joins_empty;  // Whether records that lack a value are grouped too, or each stays alone.
  ScratchMaker make_scratch;
  std::size_t max_held_bytes;  // A longer group is set aside on disk, unless it is for a page.
};

// Makes an array of each stretch of records with equal keys. They need origins. `finish` throws
// FormatError if `checks_fields` and no record had one of the fields.
class Grouper final : public RecordSink {
 public:
  // With a pager, which `next` then leads to, the records of a group that fits no page are
  // rejected.
  Grouper(RecordSink& next, Pager* pager, RejectSink& rejects, GroupSettings settings,
          bool checks_fields);

  void add(const Records& records) override;
  void finish() override;
  std::size_t retained_bytes() const override;

  std::uint64_t groups() const { return groups_; }

 private:
  void add_member(std::string_view record, const Origin& origin);
  void close_group();
  void refuse_group(std::string_view why);
  void set_aside();
  void pass_on_long_group();

  RecordSink& next_;
  Pager* pager_;
  RejectSink& rejects_;
  GroupSettings settings_;
  bool checks_fields_;
  Census census_;
  KeyMaker keys_;
  parse::PaddedBuffer next_key_;
  RecordBuffer out_;  // Closed groups, then the text of the open one.
  std::uint64_t groups_ = 0;

  // The open group.
  parse::PaddedBuffer key_;
  std::uint64_t size_ = 0;
  Origin origin_;
  std::vector<Origin> members_;  // Only for a pager.
  std::string refusal_;          // Set once it is known not to fit.
  std::unique_ptr<parse::Scratch> aside_;
};

}  // namespace sluice::pipeline

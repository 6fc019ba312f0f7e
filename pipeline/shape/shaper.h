#pragma once

#include "pipeline/record_buffer.h"
#include "pipeline/shape/census.h"
#include "pipeline/shape/shaping.h"

namespace sluice::pipeline {

// What became of some of a batch's records.
struct Shaped {
  struct Unfit {
    std::size_t index;
    std::string cause;
    parse::PaddedBuffer renamed;  // The record with its new names, if any are.
  };

  RecordBuffer records;
  std::vector<Unfit> rejects;
  std::uint64_t filtered = 0;
  std::size_t next = 0;  // The first record that is still to be shaped.
};

// Carries out a Shaping. For one thread, and any number of documents.
class Shaper {
 public:
  // `census` starts with the shaping's `named_fields`.
  Shaper(const Shaping& shaping, Census& census, std::size_t max_bytes);

  // Replaces `shaped` by what the records from `first` on come to, until that is about `max_bytes`.
  // The records need origins. Throws FormatError.
  void shape(const Records& records, std::size_t first, const DocumentShaping& document,
             Shaped& shaped);

 private:
  static constexpr std::size_t none = -1;

  // What is done with the members of one name.
  struct Action {
    parse::PaddedBuffer prefix;
    const parse::values::ColumnType* type = nullptr;
    std::uint32_t target = 0;  // The number of its new name.
    bool is_plain = true;      // Nothing below applies.
    bool is_replaced = false;  // By an addition.
    bool is_other_case = false;
    std::size_t rename_index = none;  // In the census, as is the next, until reported.
    std::size_t type_index = none;
    std::uint64_t seen_in = 0;     // The serial of the last record that had it.
    std::uint64_t written_in = 0;  // And of the last that was given a member of this name,
    std::uint32_t written_by = 0;  // in place of this one.
  };

  // Each returns false if the record is rejected.
  bool shape_record(const parse::templates::Scope& scope, const DocumentShaping& document,
                    Shaped& shaped);
  bool rewrite(const parse::templates::Scope& scope, const DocumentShaping& document,
               parse::PaddedBuffer& out);
  bool write_member(std::uint32_t number, std::string_view value, parse::PaddedBuffer& out);
  bool write_additions(parse::templates::Scope scope, std::size_t begin, parse::PaddedBuffer& out);
  bool write_value(const Action& action, std::string_view value, parse::PaddedBuffer& out);
  bool reject(std::string cause);
  [[gnu::cold]] bool reject_unfit(const Action& action, std::string_view value,
                                  std::string_view fault);
  [[noreturn]] void refuse_same_name(std::uint32_t first, std::uint32_t second) const;

  void keep_folder_columns(const DocumentShaping& document);
  std::string_view select(std::string_view record, const DocumentShaping& document);
  parse::PaddedBuffer renamed(std::string_view record);

  Action& action_for(std::uint32_t number);
  void learn_names();
  void check_letter_case(std::string_view record);

  const Shaping& shaping_;
  Census& census_;
  std::size_t max_bytes_;
  std::optional<CheckedFinder> condition_fields_;
  std::size_t first_needed_;  // In the census, of the fields that additions need.

  std::optional<CheckedFinder> columns_;
  std::optional<parse::fields::Finder> folder_columns_;  // This document's, beyond those.
  std::vector<parse::PaddedBuffer> column_prefixes_;     // Of both.
  parse::PaddedBuffer selected_;

  parse::fields::MemberSplitter splitter_;
  std::vector<Action> actions_;  // By the splitter's numbers.
  std::uint64_t serial_ = 0;
  std::string cause_;
  std::vector<std::uint32_t> other_case_;                      // In this record.
  std::vector<std::pair<std::size_t, std::size_t>> replaced_;  // Its members that must go.

  // For each addition. One is plain if it depends on no record.
  std::vector<Action> added_;
  std::vector<parse::PaddedBuffer> added_values_;
  bool has_constants_ = false;  // Those are rendered already.
  std::string rendered_;
  std::string quoted_;
};

}  // namespace sluice::pipeline

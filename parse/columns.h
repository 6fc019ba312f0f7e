#pragma once

#include <string>
#include <vector>

#include "parse/batch.h"
#include "parse/fields/member_splitter.h"

namespace sluice::parse {

// --columns, for records that have been read whole. Any thread may use it.
class ColumnSelection {
 public:
  // For one thread.
  class Selector {
   public:
    explicit Selector(const ColumnSelection& selection);

    // An object with only the selected keys, in their order; any other record as it is. Never
    // longer than `record`, and valid until the next call. Throws FormatError.
    std::string_view select(std::string_view record);

   private:
    const ColumnSelection& selection_;
    fields::MemberSplitter splitter_;  // The selected names are its first.
    std::vector<std::string_view> values_;
    PaddedBuffer selected_;
  };

  // With `has_fixed_columns`, every record has the same keys, so a missing one is a mistake.
  ColumnSelection(std::vector<std::string> names, bool has_fixed_columns);

  // Throws FormatError.
  void apply(Batch& batch) const;

 private:
  std::vector<std::string> names_;
  std::vector<PaddedBuffer> prefixes_;  // A comma, the key and a colon.
  bool has_fixed_columns_;
};

}  // namespace sluice::parse

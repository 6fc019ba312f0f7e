#pragma once

#include <string>
#include <vector>

#include "parse/padded_buffer.h"
#include "parse/values/instant.h"
#include "pipeline/shape/census.h"
#include "pipeline/sort/field.h"

// A record's sort key is a string of bytes that compares as the record should. Each field is either
// the one byte FF, for a missing value, or some bytes from 01 to FE and then 00. A descending field
// has those inverted. So no key is the start of another, and a field ends at the first 00 or FF.
namespace sluice::pipeline {

struct KeySpec {
  std::vector<SortField> fields;
  parse::values::DateOrder date_order = parse::values::DateOrder::unknown;

  // Adds the fields to an empty census, for a KeyMaker to report to.
  void enlist(Census& census) const;
};

// For one thread.
class KeyMaker {
 public:
  // Both must outlive it.
  KeyMaker(const KeySpec& spec, Census& census);

  // Appends the record's key, or returns the cause of a reject. Throws FormatError.
  std::string append_key(std::string_view record, parse::PaddedBuffer& out);

  // These two are of the last record. The second is for a message: city="Oslo", qty=2
  bool lacks_a_value() const;
  std::string describe() const;

  std::size_t retained_bytes() const { return finder_.retained_bytes() + scratch_.capacity(); }

 private:
  const KeySpec& spec_;
  CheckedFinder finder_;
  std::span<const std::string_view> values_;
  std::string scratch_;
};

// The first `count` fields of a key, which may have been cut short.
std::string_view first_fields(std::string_view key, std::size_t count);

}  // namespace sluice::pipeline

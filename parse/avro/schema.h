#pragma once

#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "parse/binary/columns.h"
#include "parse/binary/value_text.h"

namespace sluice::parse::avro {

// How a value is stored, and so how it is passed over.
enum class Kind : std::uint8_t {
  null,
  boolean,
  integer,
  logical_integer,
  string,
  bytes,
  big_decimal,
  fixed,  // Floats too.
  enumeration,
  choice,  // A union.
  array,
  map,
  record,
};

struct Type {
  Kind kind = Kind::null;
  binary::ValueType value{};
  std::size_t fixed_bytes = 0;
  bool takes_no_bytes = false;
  // The branches of a union, the items of an array or map, or the fields of a record.
  std::vector<const Type*> children{};
  std::vector<binary::Member> members{};
  std::vector<PaddedBuffer> symbols{};  // As JSON.
};

// The writer's schema from a file's header.
class Schema {
 public:
  // Throws Damage, or FormatError if `columns` names a field that the records lack.
  Schema(std::string_view text, const std::vector<std::string>& columns);

  const Type& root() const { return *root_; }
  // What --columns chose from the root. Empty without that option.
  const std::vector<binary::Member>& chosen() const { return chosen_; }

 private:
  std::deque<Type> types_;
  const Type* root_;
  std::vector<binary::Member> chosen_;
};

}  // namespace sluice::parse::avro

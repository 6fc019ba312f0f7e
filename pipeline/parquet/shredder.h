#pragma once

#include <memory>
#include <string>
#include <vector>

#include "parse/fields/member_splitter.h"
#include "pipeline/parquet/allowance.h"
#include "pipeline/parquet/arena.h"
#include "pipeline/parquet/field.h"
#include "pipeline/parquet/format.h"

namespace sluice::pipeline::parquet {

// The JSON of one value, in the arena.
struct Cell {
  std::uint32_t offset;
  std::uint32_t bytes;
};

// Slots in a row that are null or absent. A field has a slot in each record, in each object that
// it is a member of, or for each element of its lists.
struct Gap {
  std::uint32_t cells_before;
  std::uint32_t slots;
};

// A field and its staged values. An object or a list has cells too, so that it can still turn out
// to be text.
struct Node {
  ArenaList<Cell> cells;
  std::uint32_t next_slot = 0;
  std::uint16_t settled_kinds = 0;  // Of JSON, whose values have nothing more to teach.
  Traits traits;
  ArenaList<Gap> gaps;               // But for the one at the end.
  ArenaList<std::uint32_t> lengths;  // Of each list.
  std::uint32_t elements = 0;        // Of all its lists.
  std::uint32_t splitter_bytes = 0;  // What `splitter` may hold before it is made anew.
  const ColumnType* declaration = nullptr;
  std::unique_ptr<parse::fields::MemberSplitter> splitter;  // A key's number is its child's.
  std::vector<Node> children;
  std::string key;
};

// Sorts the values of records by field, and learns their types. The values stay JSON until the
// row group is written, so that all of them have a say in the type.
class Shredder {
 public:
  // Starts out with the fields in `known`.
  Shredder(const Settings& settings, const Field& known);

  // Throws FormatError.
  void add(std::string_view record);

  // Drops the values, and keeps what was learned.
  void clear();

  Field fields() const;
  const Node& root() const { return root_; }
  const Node& rest() const { return rest_; }
  const Arena& arena() const { return arena_; }
  std::size_t rows() const { return rows_; }
  std::size_t weight() const { return weight_; }
  std::size_t longest_record() const { return longest_record_; }

  // How large the arena should get, allowing for a new block in every column.
  std::size_t arena_limit() const;
  std::size_t retained_bytes() const { return arena_.touched_bytes() + weight_ * column_bytes; }

 private:
  void plant(Node& node, const Field& known);
  void add_members(std::string_view record);
  void add_to_rest(std::string_view key, std::string_view value);
  void add_value(Node& node, std::uint32_t slot, std::string_view json, std::uint32_t offset,
                 std::size_t depth);
  void study(Node& node, std::string_view json, std::uint32_t offset, std::size_t depth);
  bool enter_object(Node& node, std::string_view json, std::uint32_t offset, std::size_t depth);
  bool enter_list(Node& node, std::string_view json, std::uint32_t offset, std::size_t depth);
  Node* member(Node& object, std::uint32_t number);
  Node& add_child(Node& parent, std::string_view key);
  void make_text(Node& node);

  const Settings& settings_;
  Allowance allowance_;
  Arena arena_;
  Node root_;
  Node rest_;
  PaddedBuffer rest_of_record_;
  std::uint32_t rows_ = 0;
  std::size_t weight_ = 0;
  std::size_t longest_record_ = 0;
};

}  // namespace sluice::pipeline::parquet

#include "parse/parquet/rows.h"

#include <algorithm>
#include <span>

#include <fmt/core.h>

#include "parse/binary/record_writer.h"

namespace sluice::parse::parquet {
namespace {

using binary::Form;

// Of all leaves together, so that they stay in the nearest cache.
constexpr std::size_t best_entries_at_once = 1024;

// One leaf's entries, decoded a few at a time.
class LeafReader {
 public:
  LeafReader(std::span<Slice> slices, std::size_t capacity) : entries_(capacity), slices_(slices) {}

  bool has_entry() { return next_ < count_ || refill(); }

  // The rest is about the next entry.
  void require_entry() {
    if (!has_entry()) fail();
  }
  std::uint8_t definition() { return entries_.definitions()[next_]; }
  std::uint8_t repetition() { return entries_.repetitions()[next_]; }
  const binary::ValueType& type() const { return entries_.type; }
  std::string_view take() { return entries_.values[next_++]; }

  [[noreturn]] void fail() const {
    page_->fail("its nesting does not agree with the rest of its row");
  }

 private:
  bool refill() {
    if (left_in_slice_ == 0) {
      if (slices_.empty()) return false;
      Slice& slice = slices_.front();
      slices_ = slices_.subspan(1);
      page_ = std::move(slice.page);
      cursor_ = page_->claim(slice.first, slice.count);
      left_in_slice_ = slice.count;
    }
    next_ = 0;
    count_ = cursor_.read(left_in_slice_, entries_);
    left_in_slice_ -= count_;
    return true;
  }

  std::size_t next_ = 0;
  std::size_t count_ = 0;
  Entries entries_;
  std::span<Slice> slices_;
  std::shared_ptr<Page> page_;
  std::size_t left_in_slice_ = 0;
  Cursor cursor_;
};

class Rows final : public Piece {
 public:
  Rows(RowSlices rows, std::uint64_t first_row, const Schema& schema, const ReadLimits& limits,
       binary::OutputGauge& gauge)
      : rows_(std::move(rows)),
        rows_left_(rows_.count),
        schema_(schema),
        gauge_(gauge),
        writer_(first_row, limits.max_record_bytes) {}

  bool read(Batch& batch) override {
    if (rows_left_ > 0 && leaves_.empty()) begin();
    const std::size_t before = batch.text().size();
    try {
      for (bool has_room = writer_.attach(batch); has_room && rows_left_ > 0; --rows_left_) {
        has_room = writer_.finish(write_record(writer_.start()));
      }
    } catch (const binary::Damage& damage) {
      binary::fail_damaged(fmt::format("row {}", line()), damage.what());
    }
    const bool holds_none = writer_.detach();
    json_bytes_ += batch.text().size() - before;
    if (rows_left_ > 0 || !holds_none) return false;
    end();
    return true;
  }

  std::uint64_t line() const override { return writer_.row(); }

 private:
  void begin() {
    for (const Slice& slice : rows_.slices) {
      slice.page->open_unless_busy();
      if (Dictionary* const dictionary = slice.page->dictionary()) dictionary->open_unless_busy();
    }
    const std::size_t capacity =
        std::clamp<std::size_t>(best_entries_at_once / (schema_.leaves.size() + 1), 32, 128);
    leaves_.reserve(schema_.leaves.size());
    for (auto first = rows_.slices.begin(); first != rows_.slices.end();) {
      const auto end = std::find_if(first, rows_.slices.end(), [&](const Slice& slice) {
        return &slice.page->leaf() != &first->page->leaf();
      });
      leaves_.emplace_back(std::span(first, end), capacity);
      first = end;
    }
  }

  void end() {
    for (LeafReader& leaf : leaves_) {
      if (leaf.has_entry()) leaf.fail();
    }
    leaves_.clear();
    gauge_.note(rows_.count, json_bytes_);
  }

  char* write_record(char* out) {
    if (schema_.columns.empty()) out = writer_.put(out, '{');
    LeafReader* const leaves = leaves_.data();
    for (const Node& column : schema_.columns) {
      if (column.kind == Node::Kind::leaf) [[likely]] {
        LeafReader& leaf = leaves[column.first_leaf];
        leaf.require_entry();
        out = write_value(out, column.key.view(), leaf);
      } else {
        out = write(out, column, 0, 0);
      }
    }
    return writer_.put(out, '}');
  }

  [[gnu::always_inline]] char* write_value(char* out, std::string_view key, LeafReader& leaf) {
    const std::string_view value = leaf.take();
    out = writer_.reserve(out, key.size() + binary::max_json_bytes(value.size()));
    if (!key.empty()) out = binary::write_verbatim(out, key);
    if (value.data() == nullptr) return binary::write_null(out);
    const Form form = leaf.type().form;
    if (form == Form::json) return binary::write_verbatim(out, value);
    if (form == Form::text) return binary::write_text(out, value);
    return binary::write_stored_as(out, leaf.type(), value);
  }

  // Writes `node` with its key. The next entry of each of its leaves must have this repetition
  // level, and at least the definition level of what lies around it.
  [[gnu::always_inline]] char* write(char* out, const Node& node, std::uint8_t repetition,
                                     std::uint8_t least_definition) {
    if (node.kind != Node::Kind::leaf) return write_group(out, node, repetition, least_definition);
    LeafReader& leaf = leaves_[node.first_leaf];
    leaf.require_entry();
    if (leaf.repetition() != repetition || leaf.definition() < least_definition) leaf.fail();
    return write_value(out, node.key.view(), leaf);
  }

  char* write_group(char* out, const Node& node, std::uint8_t repetition,
                    std::uint8_t least_definition) {
    out = writer_.reserve(out, node.key.size() + 4);
    if (!node.key.empty()) out = binary::write_verbatim(out, node.key.view());
    if (node.kind == Node::Kind::null) return binary::write_null(out);

    LeafReader& first = leaves_[node.first_leaf];
    first.require_entry();
    const std::uint8_t definition = first.definition();
    if (definition < least_definition) first.fail();
    if (definition < node.definition) {
      pass_absent(node, repetition, definition);
      return binary::write_null(out);
    }
    if (node.kind == Node::Kind::object) {
      for (const Node& member : node.children) {
        out = write(out, member, repetition, node.definition);
      }
      return writer_.put(out, '}');
    }
    if (definition == node.definition) {
      pass_absent(node, repetition, definition);
      return std::copy_n(node.kind == Node::Kind::list ? "[]" : "{}", 2, out);
    }
    return node.kind == Node::Kind::list ? write_list(out, node, repetition)
                                         : write_map(out, node, repetition);
  }

  char* write_list(char* out, const Node& list, std::uint8_t repetition) {
    char separator = '[';
    do {
      out = write(writer_.put(out, separator), list.children.front(), repetition,
                  list.definition + 1);
      separator = ',';
      repetition = list.repetition;
    } while (has_more(list));
    return writer_.put(out, ']');
  }

  char* write_map(char* out, const Node& node, std::uint8_t repetition) {
    const Node& key = node.children.front();
    const std::size_t map = writer_.open_map();
    do {
      // Presto declares keys optional. A null one could not be told from the text "null".
      if (key.kind != Node::Kind::null && leaves_[key.first_leaf].definition() < key.definition) {
        binary::throw_damage("a map has a key that is null");
      }
      out = write(writer_.begin_key(out, map), key, repetition, node.definition + 1);
      out = write(writer_.end_key(out), node.children.back(), repetition, node.definition + 1);
      repetition = node.repetition;
    } while (has_more(node));
    return writer_.close_map(out, map);
  }

  bool has_more(const Node& node) {
    LeafReader& first = leaves_[node.first_leaf];
    return first.has_entry() && first.repetition() == node.repetition;
  }

  // Each leaf has one entry for a null or an empty list that lies above it.
  void pass_absent(const Node& node, std::uint8_t repetition, std::uint8_t definition) {
    for (std::size_t index = node.first_leaf; index < node.end_leaf; ++index) {
      LeafReader& leaf = leaves_[index];
      leaf.require_entry();
      if (leaf.repetition() != repetition || leaf.definition() != definition) leaf.fail();
      leaf.take();
    }
  }

  RowSlices rows_;
  std::uint64_t rows_left_;
  const Schema& schema_;
  binary::OutputGauge& gauge_;
  binary::RecordWriter writer_;
  std::vector<LeafReader> leaves_;
  std::size_t json_bytes_ = 0;
};

}  // namespace

std::unique_ptr<Piece> assemble(RowSlices rows, std::uint64_t first_row, const Schema& schema,
                                const ReadLimits& limits, binary::OutputGauge& gauge) {
  return std::make_unique<Rows>(std::move(rows), first_row, schema, limits, gauge);
}

}  // namespace sluice::parse::parquet

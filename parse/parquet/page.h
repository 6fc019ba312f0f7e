#pragma once

#include <memory>
#include <vector>

#include "parse/parquet/stored_page.h"
#include "parse/parquet/values.h"

namespace sluice::parse::parquet {

// Where a cursor puts a column's entries. Each is a value, a null or an empty list.
struct Entries {
  explicit Entries(std::size_t capacity) : values(capacity), levels(2 * capacity) {}

  std::uint8_t* definitions() { return levels.data(); }
  std::uint8_t* repetitions() { return levels.data() + values.size(); }

  binary::ValueType type;
  std::vector<std::string_view> values;  // With no data where there is no value.
  std::vector<std::uint8_t> levels;
  PaddedBuffer room;
};

class Page;

// A position in an open page, which must outlive it. Throws FormatError.
struct Cursor {
  // Returns how many it read, which is at least one. The page must have `most` left.
  std::size_t read(std::size_t most, Entries& entries);
  void skip(std::size_t count);

  const Page* page = nullptr;
  binary::ValueType type;
  Runs repetitions;
  Runs definitions;
  Values values;
};

// A data page.
class Page final : public SharedPage {
 public:
  // As in the file, or as in small_page.h.
  enum class Layout : std::uint8_t { parquet, small, small_json };

  Page(StoredPage stored, PageMemory& memory, std::shared_ptr<Dictionary> dictionary,
       Layout layout = Layout::parquet);

  // Null unless this page uses it.
  Dictionary* dictionary() const { return dictionary_.get(); }

  // Each entry may be claimed once, in any order and from any thread. Both open the page.
  Cursor claim(std::uint32_t first, std::uint32_t count);
  Runs repetitions();

 private:
  // Entries that nobody has claimed yet, so that none is passed over again and again.
  struct Unclaimed {
    std::uint32_t first;
    std::uint32_t end;
    Cursor cursor;
  };

  void parse(PaddedBuffer& bytes) override;
  Runs take_levels(binary::ByteReader& in, unsigned most, Encoding encoding,
                   std::uint32_t stated_bytes) const;

  std::shared_ptr<Dictionary> dictionary_;
  Layout layout_;
  Runs repetitions_;
  std::vector<Unclaimed> unclaimed_;
};

// The data pages of one column in one row group. Throws FormatError, and may suspend.
class Pages {
 public:
  virtual ~Pages() = default;

  virtual bool ended() const = 0;
  // A page with at least one entry.
  virtual std::shared_ptr<Page> next() = 0;
};

}  // namespace sluice::parse::parquet

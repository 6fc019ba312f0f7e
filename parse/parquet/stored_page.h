#pragma once

#include <atomic>
#include <mutex>
#include <string>

#include "parse/padded_buffer.h"
#include "parse/parquet/metadata.h"
#include "parse/parquet/schema.h"

namespace sluice::parse::parquet {

// The memory that a file's pages take, or will once they are opened.
using PageMemory = std::atomic<std::size_t>;

// As in "column 'total', page at byte 96".
std::string page_at(const Leaf& leaf, std::uint64_t offset);

struct StoredPage {
  const Leaf& leaf;
  std::uint64_t offset;
  Codec codec;
  PageHeader header;
  PaddedBuffer bytes;
};

// A page that several pieces may need. The first to ask checks and decompresses it.
class SharedPage {
 public:
  SharedPage(const SharedPage&) = delete;
  SharedPage& operator=(const SharedPage&) = delete;
  virtual ~SharedPage() { memory_ -= cost_; }

  std::size_t cost() const { return cost_; }
  const Leaf& leaf() const { return stored_.leaf; }
  std::uint64_t offset() const { return stored_.offset; }
  std::uint32_t entries() const { return stored_.header.entries; }

  // Both throw FormatError. With the second, workers that need the same pages share them out.
  void open();
  void open_unless_busy();

  [[noreturn]] void fail(std::string_view fault) const;

 protected:
  SharedPage(StoredPage stored, PageMemory& memory, std::size_t extra_cost = 0);

  const PageHeader& header() const { return stored_.header; }
  std::mutex& mutex() { return mutex_; }

  // Given the page's bytes, decompressed. Throws Damage.
  virtual void parse(PaddedBuffer& bytes) = 0;

 private:
  void open_locked();
  void decompress_bytes();

  StoredPage stored_;
  PageMemory& memory_;
  std::size_t cost_;
  std::mutex mutex_;
  std::atomic<bool> is_open_ = false;
  std::string fault_;
};

}  // namespace sluice::parse::parquet

#pragma once

#include <mutex>

#include "engine/transfer/context.h"
#include "io/content.h"

namespace sluice::engine {

// One version of a file, here or in a lake, of which any number of ranges may be read at a time.
// Finding another version is a StoreError.
class StoredFile {
 public:
  StoredFile(TransferContext& context, io::Store& store, const io::FileEntry& entry)
      : context_(context), lake_(store.downloader()), entry_(entry) {}

  const io::FileEntry& entry() const { return entry_; }
  bool is_local() const { return lake_ == nullptr; }

  io::Async<> read(std::uint64_t offset, std::span<char> into);

  // From the source, if that is a lake, to the same offset of `out`.
  io::Async<> download_to(io::Fetchers::Download& download, const io::File& out,
                          std::uint64_t offset, std::uint64_t size);

  // Of a local file. Whoever has read from it must check afterwards.
  io::Async<io::Content> open();
  void require_same_version() const;

  // Known after the first read.
  const std::string& stored_md5() const { return md5_; }
  mode_t mode() const { return mode_; }

 private:
  class Sink;

  void open_once();

  TransferContext& context_;
  io::Downloader* lake_;
  const io::FileEntry& entry_;
  std::mutex opening_;
  io::File file_;
  std::string md5_;
  mode_t mode_ = 0666;
};

// Reads both in full, unless they differ sooner. They are of one size.
io::Async<bool> have_same_bytes(TransferContext& context, StoredFile& one, StoredFile& other);

}  // namespace sluice::engine

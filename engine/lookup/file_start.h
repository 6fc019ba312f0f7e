#pragma once

#include <optional>
#include <string>

#include "io/store.h"

namespace sluice::engine::lookup {

// A file, and as many of its first bytes as came with the news of it.
struct FileStart {
  static constexpr std::size_t max_bytes = 128 << 10;

  io::FileEntry file;
  std::string bytes{};
};

// One request tells a lake's file's size and version, and is all that a small one takes. Nothing if
// the path is not a file. Throws StoreError.
io::Async<std::optional<FileStart>> start_file(io::Store& store, std::string path);

// Fetches only what a start does not hold.
class Continuation final : public io::Downloader {
 public:
  Continuation(io::Downloader& lake, const FileStart& start) : lake_(lake), start_(start) {}

  io::Async<> download(const io::FileEntry& file, std::uint64_t offset, std::uint64_t length,
                       io::ByteSink& sink) override;

 private:
  io::Downloader& lake_;
  const FileStart& start_;
};

}  // namespace sluice::engine::lookup

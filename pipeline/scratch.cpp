#include "pipeline/scratch.h"

#include <fmt/core.h>

#include "io/error.h"
#include "io/local/file.h"

namespace sluice::pipeline {
namespace {

constexpr std::size_t memory_bytes = 256 << 10;

class FileScratch final : public parse::Scratch {
 public:
  explicit FileScratch(std::filesystem::path directory) : directory_(std::move(directory)) {}

  std::uint64_t size() const override { return written_ + tail_.size(); }
  std::size_t retained_bytes() const override { return tail_.capacity(); }

  void append(std::string_view bytes) override {
    if (tail_.size() + bytes.size() <= memory_bytes) {
      tail_ += bytes;
      return;
    }
    try {
      if (!file_.is_open()) {
        file_ = io::File::temporary(directory_.empty() ? std::filesystem::temp_directory_path()
                                                       : directory_);
      }
      file_.write(tail_, bytes, written_);
    } catch (const std::system_error& error) {
      throw io::StoreError(
          io::Failure::this_path,
          fmt::format("a temporary file could not be written: {}; make room, or name another "
                      "place with --temp-dir or TMPDIR",
                      error.what()));
    }
    written_ += tail_.size() + bytes.size();
    tail_.clear();
  }

  std::size_t read_some(std::uint64_t offset, std::span<char> into) override {
    const std::size_t on_disk =
        offset < written_ ? std::min<std::uint64_t>(into.size(), written_ - offset) : 0;
    if (on_disk > 0) file_.read_at(offset, into.first(on_disk));
    if (on_disk < into.size()) {
      tail_.copy(&into[on_disk], into.size() - on_disk, offset + on_disk - written_);
    }
    return into.size();
  }

 private:
  std::filesystem::path directory_;
  io::File file_;
  std::uint64_t written_ = 0;
  std::string tail_;
};

}  // namespace

std::unique_ptr<parse::Scratch> make_scratch(std::filesystem::path directory) {
  return std::make_unique<FileScratch>(std::move(directory));
}

}  // namespace sluice::pipeline

#include "pipeline/local_input.h"

#include <fcntl.h>
#include <unistd.h>

#include "io/error.h"
#include "io/local/version.h"

namespace sluice::pipeline {
namespace {

// A failure to read is one file's fault, unlike a failure to write.
template <class Action>
auto reading(const io::FileEntry& entry, Action action) {
  try {
    return action();
  } catch (const std::system_error& error) {
    // A link that leads nowhere is still there.
    const bool is_gone = error.code() == std::errc::no_such_file_or_directory &&
                         !io::local::version_at(entry.path, io::local::Links::not_followed);
    throw io::StoreError(is_gone ? io::Failure::missing : io::Failure::this_path,
                         "cannot read the file: " + error.code().message());
  }
}

class PipeInput final : public parse::ByteSource {
 public:
  PipeInput(const io::FileEntry& entry, ByteCounter& counter, const std::atomic<bool>& stopping,
            PipeReads reads)
      : entry_(entry), counter_(counter), stopping_(stopping), reads_(reads) {}

  parse::Pulled read(std::span<char> into) override {
    return reading(entry_, [&]() -> parse::Pulled {
      if (!pipe_.is_open()) {
        pipe_ = entry_.path == io::local::standard_input
                    ? io::File::duplicate(STDIN_FILENO, "standard input")
                    : io::File(entry_.path, O_RDONLY | O_NONBLOCK);
        pipe_.enlarge_pipe();
      }
      std::size_t size = 0;
      while (size < into.size()) {
        const auto count = pipe_.read_some(into.subspan(size));
        // Ctrl-C also ends the program that feeds the pipe, and that end is not the data's.
        if (stopping_) throw io::Cancelled();
        if (count == 0) return {size, true};
        size += count.value_or(0);
        counter_ += count.value_or(0);
        if (reads_ == PipeReads::prompt) break;
      }
      return {size, false};
    });
  }

 private:
  const io::FileEntry& entry_;
  io::File pipe_;
  ByteCounter& counter_;
  const std::atomic<bool>& stopping_;
  PipeReads reads_;
};

}  // namespace

std::size_t LocalFile::read_some(std::uint64_t offset, std::span<char> into) {
  if (stopping_) throw io::Cancelled();
  peek(offset, into);
  counter_.fetch_add(into.size(), std::memory_order_relaxed);
  return into.size();
}

void LocalFile::peek(std::uint64_t offset, std::span<char> into) {
  reading(entry_, [&] {
    if (!file_.is_open()) {
      file_ = io::File(entry_.path, O_RDONLY);
      if (into.size() < entry_.size) io::local::require_version(file_, entry_);
    }
    if (file_.read_at(offset, into) < into.size()) throw io::changed_file();
  });
}

void LocalFile::close() {
  if (file_.is_open()) io::local::require_version(file_, entry_);
  file_ = {};
}

std::unique_ptr<parse::ByteSource> open_pipe_input(const io::FileEntry& entry, ByteCounter& counter,
                                                   const std::atomic<bool>& stopping,
                                                   PipeReads reads) {
  return std::make_unique<PipeInput>(entry, counter, stopping, reads);
}

}  // namespace sluice::pipeline

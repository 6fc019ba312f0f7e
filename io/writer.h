#pragma once

#include <sys/types.h>

#include "io/background.h"
#include "io/content.h"
#include "io/store.h"

namespace sluice::io {

// What a copy carries to show which version of which source it was made from. A lake keeps it as
// metadata, and a local file in its modification time.
struct Stamp {
  std::uint64_t origin = 0;   // Zero for none.
  std::int64_t modified = 0;  // Unix seconds.
};

// A file that is to be written.
struct Placement {
  std::string path;
  // Where the file may be put together, in a store that cannot do so out of sight. It should be a
  // name that readers pass over.
  std::string scratch_path;
  bool replaces = false;
  Stamp stamp{};
  mode_t mode = 0666;
  std::string md5{};
  std::string content_type{};
  std::string content_encoding{};
};

// A file that is being put together. Nothing is in view until `commit`, and then all of it.
class Assembly {
 public:
  static constexpr std::uint64_t max_pieces = 50'000;

  virtual ~Assembly() = default;

  // In any order, and any number at a time. In the end the pieces must have no gap.
  virtual Async<> put(std::uint64_t offset, Content content) = 0;

  // `tail` is the end of the file, or all of it. False if a file was there, and is left alone. That
  // may be this very one, put there by an attempt whose reply was lost.
  virtual Async<bool> commit(std::uint64_t size, Content tail) = 0;

  // A local file, to write and read at any offset without `put`. Null in a lake.
  virtual Async<const File*> open() { co_return nullptr; }
};

// What is at a path already.
struct Occupant {
  Properties properties;
  bool has_stamp = false;   // The one that was asked about.
  bool is_regular = false;  // Not a directory, a link or a device.
};

// Changes a tree of files. Calls run on the event loop. They throw StoreError or Cancelled, and for
// a local folder std::system_error.
class Writer {
 public:
  enum class Outcome { done, taken, impossible };

  virtual ~Writer() = default;

  // Makes sure that files can be put in `directory`, creating its container if there is none.
  // Returns whether it is known to be empty.
  virtual Async<bool> prepare(std::string directory) = 0;

  virtual std::unique_ptr<Assembly> begin(Placement placement) = 0;

  virtual Async<std::optional<Occupant>> look_at(std::string path, Stamp stamp) = 0;

  // Moves this version of a file here in one step, which never replaces another.
  virtual Async<Outcome> rename_from(Store& source, const FileEntry& file, std::string path) = 0;

  // Has the service copy this version of a file, so that its bytes do not come this way.
  virtual Async<Outcome> copy_from(Store& /*source*/, const FileEntry& /*file*/,
                                   Placement /*placement*/) {
    co_return Outcome::impossible;
  }

  // Once this returns, the file survives a power cut.
  virtual Async<> make_durable(std::string /*path*/) { co_return; }

  // Only this version. If the file is gone already, that is as good.
  virtual Async<> remove(const FileEntry& file) = 0;

  // One that is not empty, or not there, is left as it is. The path ends in a slash.
  virtual Async<> remove_directory(std::string path) = 0;
};

// A directory in a store that can be changed. Cancelling the store cancels the writer.
struct Target {
  std::unique_ptr<Store> store;
  std::unique_ptr<Writer> writer;
  std::string directory;  // Empty, or ends in a slash.
};

// These use no network, and throw UsageError. Only a local folder needs `background`.
Target open_target(EventLoop& loop, std::string_view location, const Access& access,
                   const Environment& environment, Background* background = nullptr);
// Another container of a lake's account, with the same credentials.
Target open_container_beside(EventLoop& loop, Store& lake, const std::string& container,
                             const Access& access, const Environment& environment);
std::unique_ptr<Writer> writer_of(EventLoop& loop, Store& store, Background& background);

// To a lake, up to `width` blocks at a time. False if other bytes were there, and are left alone.
Async<bool> upload(EventLoop& loop, Target& target, Placement placement, Content content,
                   std::size_t width);

// Whether a lake's file holds exactly this content.
Async<bool> holds(Store& lake, const FileEntry& file, Content content);

// A file cut into pieces of about `best_bytes`, or larger if there would be too many.
struct Pieces {
  Pieces(std::uint64_t file_bytes, std::uint64_t best_bytes)
      : total(file_bytes),
        size(std::max(best_bytes, file_bytes / Assembly::max_pieces + 1)),
        count((file_bytes + size - 1) / size) {}

  std::uint64_t offset_of(std::size_t index) const { return index * size; }
  std::uint64_t size_of(std::size_t index) const { return std::min(size, total - index * size); }

  std::uint64_t total;
  std::uint64_t size;
  std::size_t count;
};

}  // namespace sluice::io

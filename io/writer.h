#pragma once

#include "io/content.h"
#include "io/store.h"

namespace sluice::io {

struct Upload {
  std::string path;
  Content content;
  // Where the file may be put together, in a store that cannot do so out of sight. Nobody else may
  // use this path, and its directory should be one that readers pass over.
  std::string scratch_path;
  bool replaces = false;
};

// Changes a tree of files. Calls run on the event loop, and throw StoreError or Cancelled.
class Writer {
 public:
  virtual ~Writer() = default;

  // Makes sure that files can be put in `directory`, creating its container if there is none.
  virtual Async<> prepare(std::string directory) = 0;

  // The file appears whole or not at all. False if other bytes were there, and are left alone; the
  // same bytes count as written, since an attempt whose reply was lost may have put them there.
  virtual Async<bool> write(Upload upload) = 0;

  // A file, or if the path ends in a slash a directory that is empty. It need not exist.
  virtual Async<> remove(std::string path) = 0;
};

// A directory in a store that can be changed. Cancelling the store cancels the writer.
struct Target {
  std::unique_ptr<Store> store;
  std::unique_ptr<Writer> writer;
  std::string directory;  // Empty, or ends in a slash.
};

// Opens any lake location without touching the network. Throws UsageError.
Target open_target(EventLoop& loop, std::string_view location, const Access& access,
                   const Environment& environment);

// Whether the file holds exactly this content.
Async<bool> holds(Store& store, const FileEntry& file, Content content);

}  // namespace sluice::io

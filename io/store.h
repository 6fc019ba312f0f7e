#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>

#include "io/access.h"
#include "io/async.h"
#include "io/entry.h"
#include "io/environment.h"

namespace sluice::io {

// The part of a store whose bytes must be fetched. Local files are read in place instead.
class Downloader {
 public:
  virtual ~Downloader() = default;

  // Delivers exactly this range of this version of the file, resuming after faults.
  virtual Async<> download(const FileEntry& file, std::uint64_t offset, std::uint64_t length,
                           ByteSink& sink) = 0;
};

// Of all that a service said in a page of a listing.
using PageDigest = std::pair<std::uint64_t, std::uint64_t>;

// Pages of a listing that need not be read again.
class KnownPages {
 public:
  virtual ~KnownPages() = default;

  // Null unless the page is one of them.
  virtual const std::string* continuation_of(PageDigest digest) = 0;
};

// A tree of files. Calls run on the event loop, and throw StoreError or Cancelled.
class Store {
 public:
  virtual ~Store() = default;

  // Nothing if there is neither a file nor a directory. A flat account's directories are only
  // prefixes, which a listing shows and this does not.
  virtual Async<std::optional<Properties>> properties(std::string path) = 0;

  // Nothing if `path` is not a file.
  Async<std::optional<FileEntry>> stat(std::string path);

  // `directory` is empty or ends in a slash. One that does not exist is Failure::missing.
  virtual Async<ListPage> list(std::string directory, std::string continuation,
                               std::size_t max_entries) = 0;

  // The same, but a known page comes back empty. Only another has a digest, and only if the store
  // can tell pages apart without reading them.
  struct DigestedPage {
    ListPage page;
    std::optional<PageDigest> digest{};
  };
  virtual Async<DigestedPage> list_unless_known(std::string directory, std::string continuation,
                                                std::size_t max_entries, KnownPages& known);

  // The path as users see it, and as the journal knows it. The second is the same however the
  // store was addressed.
  virtual std::string display_name(std::string_view path) const = 0;
  virtual std::string identity(std::string_view path) const = 0;

  virtual Downloader* downloader() { return nullptr; }
  virtual bool is_lake() const { return false; }

  // Makes every call in progress, and every later one, throw Cancelled.
  virtual void cancel() {}
};

// A store and a place in it. The path ends in a slash if the user named a directory that way.
struct Source {
  std::unique_ptr<Store> store;
  std::string path;
};

// Opens any location form without touching the network. Throws UsageError.
Source open_source(EventLoop& loop, std::string_view location, const Access& access,
                   const Environment& environment);

}  // namespace sluice::io

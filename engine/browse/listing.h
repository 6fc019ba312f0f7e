#pragma once

#include <cstdint>
#include <string_view>

#include "engine/options.h"
#include "engine/summary.h"
#include "io/entry.h"
#include "io/environment.h"

namespace sluice::engine {

enum class PathType : std::uint8_t { file, directory, container };

inline std::string_view name_of(PathType type) {
  return type == PathType::file ? "file" : type == PathType::directory ? "directory" : "container";
}

// One entry as a JSON object.
void append_json(std::string& out, PathType type, std::string_view path,
                 const io::FileEntry& entry);

// Takes a listing, in the order of its paths. To end it early, throw io::Cancelled.
class ListingReader {
 public:
  virtual ~ListingReader() = default;

  // `path` is relative to the base, without a slash at its end.
  virtual void take(PathType type, std::string_view path, const io::FileEntry& entry) = 0;
  virtual void report(const Problem& problem) = 0;
  // Nothing more comes until the service answers.
  virtual void pause() {}
};

struct Listing {
  std::uint64_t files = 0;
  std::uint64_t bytes = 0;
  std::uint64_t directories = 0;  // Or containers.
  bool is_of_containers = false;
  bool is_forbidden = false;  // The principal may not list containers.
  Summary summary;
};

// What the source and the selectors name, or the containers if the source names only an account
// or is empty. Throws UsageError.
Listing list(const Options& options, const io::Environment& environment, ListingReader& reader);

}  // namespace sluice::engine

#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "io/entry.h"
#include "io/local/file.h"

namespace sluice::io::local {

inline constexpr std::string_view standard_input = "-";

// What is at a path at one moment. Its time and size stand in for an ETag, and so does its birth,
// since a file that is unpacked or restored may have the time and size of the one before it.
struct Version {
  FileEntry file;
  mode_t mode = 0;
  timespec modified{};
};

enum class Links { followed, not_followed };

// Nothing if it cannot be examined, and `errno` says why.
std::optional<Version> version_at(std::string path, Links links = Links::followed);

// The same, and quicker, given the open directory that holds it.
std::optional<Version> version_in(int directory, std::string path, Links links);

// Throws StoreError unless the open file is still this version.
void require_version(const File& file, const FileEntry& entry);

}  // namespace sluice::io::local

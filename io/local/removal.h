#pragma once

#include <filesystem>

#include "io/entry.h"

// No system call deletes a file only if it is a given version, and its writer may replace it
// between a look and an unlink. So the file is renamed aside, where nobody else writes, and looked
// at there.
namespace sluice::io::local {

// Throws StoreError if the file is another version by now, and std::system_error.
void remove_version(const FileEntry& file);

bool is_set_aside(const std::filesystem::path& path);

// Deletes such a file if it is the version that was meant, and otherwise puts it back, under a new
// name if the old one is taken. Returns
// whether it is gone.
bool finish_removal(const std::filesystem::path& aside);

}  // namespace sluice::io::local

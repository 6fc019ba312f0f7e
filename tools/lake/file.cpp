#include "tools/lake/file.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <system_error>

#include <fmt/core.h>

#include "tools/lake/crypto.h"

namespace sluice::lake {
namespace {

constexpr std::uint64_t hashing_slice = 256 << 10;

std::size_t transferred(ssize_t count) {
  if (count > 0) return count;
  throw std::system_error(count < 0 ? errno : EIO, std::generic_category(), "cannot store a file");
}

[[noreturn]] void fail_as_changed() {
  throw std::system_error(ESTALE, std::generic_category(), "a file changed as it was read");
}

}  // namespace

std::string Properties::etag() const {
  constexpr std::uint64_t odd_scrambler = 0x9E3779B97F4A7C15;
  constexpr std::uint64_t thirteen_digits = (std::uint64_t{1} << 52) - 1;
  return fmt::format("0x8D{:013X}", (modified_ns + size * odd_scrambler) & thirteen_digits);
}

std::string Properties::quoted_etag() const {
  return '"' + etag() + '"';
}

std::optional<Properties> describe(const struct stat& status) {
  const bool is_directory = S_ISDIR(status.st_mode);
  if (!is_directory && !S_ISREG(status.st_mode)) return std::nullopt;
  const auto [seconds, nanoseconds] = status.st_mtim;
  return Properties{is_directory, is_directory ? 0 : static_cast<std::uint64_t>(status.st_size),
                    seconds, static_cast<std::uint64_t>(seconds) * 1'000'000'000 + nanoseconds};
}

File::~File() {
  close(descriptor_);
}

bool File::read(std::uint64_t offset, std::span<char> into) const {
  struct stat status{};
  return pread(descriptor_, into.data(), into.size(), static_cast<off_t>(offset)) ==
             std::ssize(into) &&
         fstat(descriptor_, &status) == 0 && describe(status) == properties_;
}

std::string Piece::md5() const {
  std::string slice;
  std::uint64_t done = 0;
  return md5_of_slices([&] {
    slice.resize(std::min(hashing_slice, length - done));
    if (!slice.empty() && !file->read(offset + done, slice)) fail_as_changed();
    done += slice.size();
    return std::string_view(slice);
  });
}

void Piece::fill(std::string_view bytes) const {
  for (std::size_t done = 0; done < bytes.size();) {
    done += transferred(pwrite(file->descriptor_, bytes.data() + done, bytes.size() - done,
                               static_cast<off_t>(offset + done)));
  }
}

void Piece::fill(const Piece& source) const {
  auto from = static_cast<off_t>(source.offset);
  auto to = static_cast<off_t>(offset);
  for (std::uint64_t left = length; left > 0;) {
    left -= transferred(
        copy_file_range(source.file->descriptor_, &from, file->descriptor_, &to, left, 0));
  }
  if (length > 0 && !source.file->is_draft_ && !source.file->read(0, {})) fail_as_changed();
}

}  // namespace sluice::lake

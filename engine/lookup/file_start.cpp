#include "engine/lookup/file_start.h"

#include <charconv>

#include <fmt/core.h>

#include "io/azure/replies.h"
#include "io/azure/store.h"

namespace sluice::engine::lookup {
namespace {

// Nothing unless the body is the start of the file.
std::optional<std::uint64_t> whole_size(const io::http::Response& response) {
  if (response.status == 200) return response.body.size();
  const std::string_view range = response.header("Content-Range");
  const std::string start = fmt::format("bytes 0-{}/", response.body.size() - 1);
  std::uint64_t size = 0;
  if (!range.starts_with(start) ||
      std::from_chars(range.data() + start.size(), range.data() + range.size(), size).ec !=
          std::errc()) {
    return std::nullopt;
  }
  return size;
}

}  // namespace

io::Async<std::optional<FileStart>> start_file(io::Store& store, std::string path) {
  if (const auto container = io::azure::container_of(store)) {
    io::http::Response response = co_await container->read_start(path, FileStart::max_bytes);
    if (const auto size = response.ok() ? whole_size(response) : std::nullopt) {
      io::Properties found = io::azure::parse_properties(std::move(path), response);
      if (found.is_directory) co_return std::nullopt;
      found.file.size = *size;
      co_return FileStart{std::move(found.file), std::move(response.body)};
    }
    // An empty file has no such range, and neither has a directory.
    if (!response.ok() && response.status != 416 && response.status != 400) {
      io::StoreError refusal = container->refusal(response, io::azure::Operation::read);
      if (refusal.failure() == io::Failure::missing) co_return std::nullopt;
      throw io::StoreError(std::move(refusal));
    }
  }
  std::optional<io::FileEntry> file = co_await store.stat(std::move(path));
  if (!file) co_return std::nullopt;
  co_return FileStart{std::move(*file)};
}

io::Async<> Continuation::download(const io::FileEntry& file, std::uint64_t offset,
                                   std::uint64_t length, io::ByteSink& sink) {
  while (length > 0 && offset < start_.bytes.size()) {
    const std::span<char> room = sink.room();
    const std::size_t count =
        start_.bytes.copy(room.data(), std::min<std::uint64_t>(room.size(), length), offset);
    sink.filled(count);
    offset += count;
    length -= count;
  }
  if (length > 0) co_await lake_.download(file, offset, length, sink);
}

}  // namespace sluice::engine::lookup

#include "io/writer.h"

#include "io/azure/store.h"
#include "io/azure/writer.h"
#include "io/local/store.h"
#include "io/local/writer.h"

namespace sluice::io {
namespace {

constexpr std::uint64_t best_block_bytes = 4 << 20;

class Comparison final : public ByteSink {
 public:
  explicit Comparison(Content expected) : expected_(expected) {}

  bool is_equal() const { return is_equal_; }

  std::span<char> room() override {
    received_.resize(room_bytes);
    return received_;
  }

  void filled(std::size_t count) override {
    is_equal_ = is_equal_ && expected_.slice(compared_, count).take_piece(buffer_) ==
                                 std::string_view(received_).substr(0, count);
    compared_ += count;
  }

 private:
  static constexpr std::size_t room_bytes = Content::piece_bytes / 4;

  Content expected_;
  std::uint64_t compared_ = 0;
  std::string received_;
  std::string buffer_;
  bool is_equal_ = true;
};

Target target_in(EventLoop& loop, const std::shared_ptr<azure::Container>& container,
                 std::string directory) {
  return {azure::make_store(container), azure::make_writer(loop, container), std::move(directory)};
}

}  // namespace

Target open_target(EventLoop& loop, std::string_view location, const Access& access,
                   const Environment& environment, Background* background) {
  if (!azure::is_url(location)) {
    Source folder = local::open_source(std::string(location) + '/');
    auto writer = local::make_writer(loop, *background, folder.path);
    return {std::move(folder.store), std::move(writer), std::move(folder.path)};
  }
  azure::Location parsed = azure::parse_location(location, azure::Use::destination);
  if (!parsed.path.empty() && !parsed.path.ends_with('/')) parsed.path += '/';
  return target_in(
      loop,
      std::make_shared<azure::Container>(loop, azure::resolve_account(parsed, access, environment),
                                         parsed.container, access, environment),
      std::move(parsed.path));
}

Target open_container_beside(EventLoop& loop, Store& lake, const std::string& container,
                             const Access& access, const Environment& environment) {
  const azure::Account& account = azure::container_of(lake)->session().account();
  return target_in(
      loop, std::make_shared<azure::Container>(loop, account, container, access, environment), "");
}

std::unique_ptr<Writer> writer_of(EventLoop& loop, Store& store, Background& background) {
  if (auto container = azure::container_of(store))
    return azure::make_writer(loop, std::move(container));
  local::finish_removals_in(store);
  return local::make_writer(loop, background, "/");
}

Async<bool> upload(EventLoop& loop, Target& target, Placement placement, Content content,
                   std::size_t width) {
  const Pieces pieces(content.size(), best_block_bytes);
  const std::string path = placement.path;
  std::optional<FileEntry> found;
  // For a large file it pays to look first.
  if (pieces.count > 1 && !placement.replaces) found = co_await target.store->stat(path);
  if (!found) {
    const std::unique_ptr<Assembly> assembly = target.writer->begin(std::move(placement));
    const std::size_t blocks = pieces.count > 1 ? pieces.count : 0;
    co_await for_each_index(loop, blocks, width, [&](std::size_t at) {
      return assembly->put(pieces.offset_of(at), content.slice(pieces.offset_of(at), pieces.size));
    });
    const Content tail = blocks > 0 ? Content() : content;
    const bool is_written = co_await assembly->commit(content.size(), tail);
    if (is_written) co_return true;
    found = co_await target.store->stat(path);
    if (!found) co_return false;
  }
  co_return co_await holds(*target.store, *found, content);
}

Async<bool> holds(Store& lake, const FileEntry& file, Content content) {
  if (file.size != content.size()) co_return false;
  Comparison comparison(content);
  if (file.size > 0) co_await lake.downloader()->download(file, 0, file.size, comparison);
  co_return comparison.is_equal();
}

}  // namespace sluice::io

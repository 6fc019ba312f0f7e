#include "io/writer.h"

#include "io/azure/store.h"
#include "io/azure/writer.h"

namespace sluice::io {
namespace {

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

}  // namespace

Target open_target(EventLoop& loop, std::string_view location, const Access& access,
                   const Environment& environment) {
  azure::Location parsed = azure::parse_location(location, azure::Use::destination);
  const auto container =
      std::make_shared<azure::Container>(loop, azure::resolve_account(parsed, access, environment),
                                         parsed.container, access, environment);
  if (!parsed.path.empty() && !parsed.path.ends_with('/')) parsed.path += '/';
  return {azure::make_store(container),
          azure::make_writer(loop, container, access.http.max_connections), std::move(parsed.path)};
}

Async<bool> holds(Store& store, const FileEntry& file, Content content) {
  if (file.size != content.size()) co_return false;
  Comparison comparison(content);
  if (file.size > 0) co_await store.downloader()->download(file, 0, file.size, comparison);
  co_return comparison.is_equal();
}

}  // namespace sluice::io

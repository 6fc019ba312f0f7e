#include "io/azure/store.h"

#include <fmt/core.h>
#include <xxhash.h>

#include "io/azure/replies.h"
#include "io/error.h"

namespace sluice::io::azure {
namespace {

using Role = http::Call::Role;

StoreError wrong_bytes() {
  return {
      Failure::this_path,
      "the service sent other bytes than were asked for; check for a proxy that alters replies"};
}

PageDigest digest_of(const http::Response& listing) {
  const std::string_view next = listing.header("x-ms-continuation");
  const XXH128_hash_t hash = XXH3_128bits_withSeed(listing.body.data(), listing.body.size(),
                                                   XXH3_64bits(next.data(), next.size()));
  return {hash.high64, hash.low64};
}

// A range of one version of a file. Each attempt asks only for what is still missing.
class RangeCall final : public Session::Call, private http::BodySink {
 public:
  RangeCall(Session& session, StorageRequest read, const FileEntry& file, std::uint64_t offset,
            std::uint64_t length, ByteSink& sink)
      : Session::Call(session, Role::transfer, std::move(read)),
        file_(file),
        next_(offset),
        end_(offset + length),
        sink_(sink) {}

  bool complete() const { return next_ == end_; }

  Async<http::Request> prepare() override {
    request.headers = {{"If-Match", quote_etag(file_.etag)},
                       {"Range", fmt::format("bytes={}-{}", next_, end_ - 1)}};
    return Session::Call::prepare();
  }

  http::BodySink* sink() override { return this; }
  std::uint64_t progress() const override { return next_; }

 private:
  void begin(const http::Response& response) override {
    const std::string_view etag = response.header("ETag");
    if (!etag.empty() && unquote_etag(etag) != file_.etag) throw changed_file();
    sink_.note_md5(stored_md5(response));
    if (response.status == 200 && next_ == 0 && end_ == file_.size) return;
    if (response.header("Content-Range") !=
        fmt::format("bytes {}-{}/{}", next_, end_ - 1, file_.size)) {
      throw wrong_bytes();
    }
  }

  std::span<char> room() override {
    if (complete()) throw wrong_bytes();
    const std::span<char> room = sink_.room();
    return room.first(std::min<std::uint64_t>(room.size(), end_ - next_));
  }

  void filled(std::size_t count) override {
    next_ += count;
    sink_.filled(count);
  }

  const FileEntry& file_;
  std::uint64_t next_;
  std::uint64_t end_;
  ByteSink& sink_;
};

class AzureStore final : public Store, public Downloader {
 public:
  explicit AzureStore(std::shared_ptr<Container> container)
      : container_(std::move(container)),
        session_(container_->session()),
        identity_(fmt::format("az://{}@{}/", container_->name(), session_.account().name)) {}

  Async<std::optional<Properties>> properties(std::string path) override {
    const http::Response response = co_await container_->head(Role::query, path);
    if (response.ok()) co_return parse_properties(std::move(path), response);
    // It may still be a directory that can be listed. If not, the listing explains, with a body.
    const bool needs_key = error_code(response).ends_with("CustomerSpecifiedEncryption");
    if (response.status / 100 == 4 && response.status != 403 && !needs_key) co_return std::nullopt;
    throw container_->refusal(response, Operation::read);
  }

  Async<ListPage> list(std::string directory, std::string continuation,
                       std::size_t max_entries) override {
    http::Response response =
        co_await container_->list(std::move(directory), std::move(continuation), max_entries);
    co_return parse_listing(std::move(response));
  }

  Async<DigestedPage> list_unless_known(std::string directory, std::string continuation,
                                        std::size_t max_entries, KnownPages& known) override {
    http::Response response =
        co_await container_->list(std::move(directory), std::move(continuation), max_entries);
    const PageDigest digest = digest_of(response);
    DigestedPage listed;
    if (const std::string* const next = response.ok() ? known.continuation_of(digest) : nullptr) {
      listed.page.continuation = *next;
    } else {
      listed.page = parse_listing(std::move(response));
      listed.digest = digest;
    }
    co_return listed;
  }

  Async<> download(const FileEntry& file, std::uint64_t offset, std::uint64_t length,
                   ByteSink& sink) override {
    if (file.archived) throw archived_file();
    RangeCall call(session_, file_request("GET", file.path), file, offset, length, sink);
    const http::Response response = co_await session_.client().perform(call);
    // A chunked reply can break after its last byte, and the retry then asks for nothing.
    if (call.complete()) co_return;
    throw response.ok() ? wrong_bytes() : container_->refusal(response, Operation::read);
  }

  std::string display_name(std::string_view path) const override {
    return fmt::format("az://{}/{}", container_->name(), path);
  }

  std::string identity(std::string_view path) const override {
    std::string whole;
    whole.reserve(identity_.size() + path.size());
    whole.append(identity_).append(path);
    return whole;
  }

  const std::shared_ptr<Container>& container() const { return container_; }

  Downloader* downloader() override { return this; }
  bool is_lake() const override { return true; }
  void cancel() override { session_.client().cancel(); }

 private:
  ListPage parse_listing(http::Response response) const {
    if (!response.ok()) throw container_->refusal(response, Operation::list);
    return container_->api() == Api::dfs ? parse_path_list(response)
                                         : parse_blob_list(std::move(response));
  }

  StorageRequest file_request(std::string method, const std::string& path) const {
    return container_->request_for(std::move(method), container_->api(), path);
  }

  std::shared_ptr<Container> container_;
  Session& session_;
  std::string identity_;
};

}  // namespace

std::unique_ptr<Store> make_store(std::shared_ptr<Container> container) {
  return std::make_unique<AzureStore>(std::move(container));
}

std::shared_ptr<Container> container_of(Store& store) {
  const auto* const lake = dynamic_cast<AzureStore*>(&store);
  return lake != nullptr ? lake->container() : nullptr;
}

}  // namespace sluice::io::azure

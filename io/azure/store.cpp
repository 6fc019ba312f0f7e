#include "io/azure/store.h"

#include <fmt/core.h>

#include "io/azure/refusal.h"
#include "io/azure/replies.h"
#include "io/azure/session.h"
#include "io/error.h"

namespace sluice::io::azure {
namespace {

using Role = http::Call::Role;

StoreError wrong_bytes() {
  return {
      Failure::this_path,
      "the service sent other bytes than were asked for; check for a proxy that alters replies"};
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
    request.headers = {{"If-Match", '"' + file_.etag + '"'},
                       {"Range", fmt::format("bytes={}-{}", next_, end_ - 1)}};
    return Session::Call::prepare();
  }

  http::BodySink* sink() override { return this; }
  std::uint64_t progress() const override { return next_; }

 private:
  void begin(const http::Response& response) override {
    const std::string_view etag = response.header("ETag");
    if (!etag.empty() && unquote_etag(etag) != file_.etag) throw changed_file();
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
  AzureStore(EventLoop& loop, Account account, std::string container,
             const http::Settings& settings, const Environment& environment)
      : session_(loop, std::move(account), settings, environment),
        container_(std::move(container)) {}

  Async<std::optional<FileEntry>> stat(std::string path) override {
    co_await choose_api();
    const http::Response response = co_await perform(Role::query, file_request("HEAD", path));
    if (response.ok()) co_return parse_properties(std::move(path), response);
    // It may still be a directory that can be listed. If not, the listing explains, with a body.
    if (response.status / 100 == 4 && response.status != 403) co_return std::nullopt;
    throw refusal(response, Operation::read);
  }

  Async<ListPage> list(std::string directory, std::string continuation,
                       std::size_t max_entries) override {
    co_await choose_api();
    http::Response response =
        co_await perform(Role::query, list_request(directory, continuation, max_entries));
    if (shows_flat_account(response) && continuation.empty()) {
      api_ = Api::blob;
      response = co_await perform(Role::query, list_request(directory, continuation, max_entries));
    }
    if (!response.ok()) throw refusal(response, Operation::list);
    co_return api_ == Api::dfs ? parse_path_list(response) : parse_blob_list(std::move(response));
  }

  Async<> download(const FileEntry& file, std::uint64_t offset, std::uint64_t length,
                   ByteSink& sink) override {
    if (file.archived) throw archived_file();
    RangeCall call(session_, file_request("GET", file.path), file, offset, length, sink);
    const http::Response response = co_await session_.client().perform(call);
    // A chunked reply can break after its last byte, and the retry then asks for nothing.
    if (call.complete()) co_return;
    throw response.ok() ? wrong_bytes() : refusal(response, Operation::read);
  }

  std::string display_name(std::string_view path) const override {
    return fmt::format("az://{}/{}", container_, path);
  }

  std::string identity(std::string_view path) const override {
    return fmt::format("az://{}@{}/{}", container_, session_.account().name, path);
  }

  Downloader* downloader() override { return this; }
  http::Counts request_counts() const override { return session_.client().counts(); }
  void cancel() override { session_.client().cancel(); }

 private:
  // Runs with the first call, before any other is made.
  Async<> choose_api() {
    if (api_) co_return;
    const Account& account = session_.account();
    if (!account.blob || !account.dfs) {
      api_ = account.dfs ? Api::dfs : Api::blob;
      co_return;
    }
    api_ = account.preferred;
    StorageRequest account_information{"GET", Api::blob, container_, {}, {}};
    account_information.query.emplace_back("restype", "account");
    account_information.query.emplace_back("comp", "properties");
    try {
      const http::Response response = co_await perform(Role::probe, std::move(account_information));
      const std::string_view hierarchical = response.header("x-ms-is-hns-enabled");
      if (response.ok() && !hierarchical.empty())
        api_ = hierarchical == "true" ? Api::dfs : Api::blob;
    } catch (const StoreError&) {  // NOLINT(bugprone-empty-catch)
      // A private network may expose only one endpoint. Any real fault recurs in the next call.
    }
  }

  bool shows_flat_account(const http::Response& response) const {
    const std::string_view code = response.header("x-ms-error-code");
    return api_ == Api::dfs && session_.account().blob &&
           (code == "EndpointUnsupportedAccountFeatures" ||
            code == "HierarchicalNamespaceNotEnabled");
  }

  Async<http::Response> perform(Role role, StorageRequest request) {
    Session::Call call(session_, role, std::move(request));
    co_return co_await session_.client().perform(call);
  }

  StorageRequest file_request(std::string method, const std::string& path) const {
    return {std::move(method), api_.value_or(Api::blob), container_ + '/' + path, {}, {}};
  }

  // GET /container?resource=filesystem&recursive=false&directory=a/b&maxResults=N&continuation=T
  // GET /container?restype=container&comp=list&delimiter=/&prefix=a/b/&maxresults=N&marker=T
  StorageRequest list_request(std::string_view directory, const std::string& continuation,
                              std::size_t max_entries) const {
    const std::string count = std::to_string(max_entries);
    StorageRequest request{"GET", api_.value_or(Api::blob), container_, {}, {}};
    if (request.api == Api::dfs) {
      if (!directory.empty()) directory.remove_suffix(1);
      request.query = {{"resource", "filesystem"},
                       {"recursive", "false"},
                       {"directory", std::string(directory)},
                       {"maxResults", count},
                       {"continuation", continuation}};
    } else {
      request.query = {{"restype", "container"},
                       {"comp", "list"},
                       {"delimiter", "/"},
                       {"include", "metadata"},
                       {"prefix", std::string(directory)},
                       {"maxresults", count},
                       {"marker", continuation}};
    }
    std::erase_if(request.query, [](const auto& parameter) { return parameter.second.empty(); });
    return request;
  }

  StoreError refusal(const http::Response& response, Operation operation) const {
    return explain_refusal(response, operation, session_.account(), container_);
  }

  Session session_;
  std::string container_;
  std::optional<Api> api_;
};

}  // namespace

std::unique_ptr<Store> make_store(EventLoop& loop, Account account, std::string container,
                                  const http::Settings& settings, const Environment& environment) {
  return std::make_unique<AzureStore>(loop, std::move(account), std::move(container), settings,
                                      environment);
}

}  // namespace sluice::io::azure

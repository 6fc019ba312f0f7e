#include "io/azure/writer.h"

#include <random>

#include <fmt/core.h>

#include "io/azure/crc64.h"
#include "io/azure/replies.h"
#include "io/azure/store.h"

namespace sluice::io::azure {
namespace {

using Role = http::Call::Role;

constexpr std::uint64_t best_block_bytes = 4 << 20;
constexpr std::uint64_t max_blocks = 50'000;

// A file cut into blocks.
struct Blocks {
  explicit Blocks(Content whole)
      : content(whole),
        size(std::max(best_block_bytes, whole.size() / max_blocks + 1)),
        count((whole.size() + size - 1) / size) {
    std::random_device random;
    id_prefix = fmt::format("{:08x}{:08x}", random(), random());
  }

  Content at(std::size_t index) const { return content.slice(index * size, size); }

  // Of one length, as the service demands, and never those of another writer of the same blob.
  std::string id(std::size_t index) const {
    return http::base64_encode(fmt::format("{}{:08}", id_prefix, index));
  }

  Content content;
  std::uint64_t size;
  std::size_t count;
  std::string id_prefix;
};

// A request whose body the service checks, if it can.
class CheckedCall final : public Session::Call {
 public:
  CheckedCall(Session& session, StorageRequest write, bool& service_checks)
      : Session::Call(session, Role::transfer, std::move(write)), service_checks_(service_checks) {}

  // The sum is taken only once the call has its turn, so the bytes are in cache when they are sent.
  Async<http::Request> prepare() override {
    const bool has_sum = !http::find_header(request.headers, sum_header).empty();
    if (service_checks_ && !has_sum) {
      std::uint64_t crc = 0;
      std::string buffer;
      for (Content rest = request.body; rest.size() > 0;) crc = crc64(rest.take_piece(buffer), crc);
      request.headers.emplace_back(sum_header, crc64_text(crc));
    } else if (!service_checks_ && has_sum) {
      request.headers.pop_back();
    }
    return Session::Call::prepare();
  }

  bool should_retry(const http::Response& response) override {
    // Azurite's answer to the header.
    if (response.status == 500 && error_code(response) == "FeatureNotSupported")
      service_checks_ = false;
    return error_code(response) == "Crc64Mismatch" || Session::Call::should_retry(response);
  }

 private:
  static constexpr std::string_view sum_header = "x-ms-content-crc64";

  bool& service_checks_;
};

bool says_it_exists(const http::Response& response) {
  const std::string_view code = error_code(response);
  return code == "BlobAlreadyExists" || code == "PathAlreadyExists" || code == "ConditionNotMet";
}

class AzureWriter final : public Writer {
 public:
  AzureWriter(EventLoop& loop, std::shared_ptr<Container> container, std::size_t parallel_blocks)
      : loop_(loop),
        container_(std::move(container)),
        store_(make_store(container_)),
        parallel_blocks_(parallel_blocks) {}

  // PUT /container?restype=container, or on DFS ?resource=filesystem
  Async<> prepare(std::string directory) override {
    const http::Response listing = co_await container_->list(std::move(directory), "", 1);
    if (!says_container_is_missing(listing)) {
      if (listing.ok() || error_code(listing) == "PathNotFound") co_return;
      throw container_->refusal(listing, Operation::list);
    }
    StorageRequest request{"PUT", container_->api(), container_->name(), {}, {}};
    if (request.api == Api::dfs) {
      request.query.emplace_back("resource", "filesystem");
    } else {
      request.query.emplace_back("restype", "container");
    }
    const http::Response response = co_await container_->perform(Role::query, std::move(request));
    if (!response.ok() && !error_code(response).ends_with("AlreadyExists")) {
      throw container_->refusal(response, Operation::create_container);
    }
  }

  Async<bool> write(Upload upload) override {
    co_await container_->choose_api();
    const Blocks blocks(upload.content);
    std::optional<FileEntry> found;
    // For a large file it pays to look first.
    if (blocks.count > 1 && !upload.replaces) found = co_await store_->stat(upload.path);
    if (!found) {
      http::Response response;
      if (container_->api_for_files() == Api::blob) {
        response = co_await put_blob(upload, blocks);
      } else {
        response = co_await put_path(upload, blocks);
      }
      if (response.ok()) co_return true;
      // A SAS that may only create is refused the retry of a write that took effect.
      const bool may_be_done = says_it_exists(response) || response.status == 403 ||
                               error_code(response) == "SourcePathNotFound";
      if (may_be_done) found = co_await store_->stat(upload.path);
      if (!found) throw container_->refusal(response, Operation::write);
      if (upload.replaces && response.status == 403) require(response);
    }
    co_return co_await holds(*store_, *found, upload.content);
  }

  Async<> remove(std::string path) override {
    co_await container_->choose_api();
    const bool is_directory = path.ends_with('/');
    if (is_directory) path.pop_back();
    // To Blob, the name without its slash may be that of a file.
    if (is_directory && container_->api() == Api::blob) co_return;
    StorageRequest request = container_->request_for("DELETE", container_->api(), path);
    if (is_directory) request.query.emplace_back("recursive", "false");
    const http::Response response = co_await container_->perform(Role::query, std::move(request));
    if (!response.ok() && response.status != 404 && error_code(response) != "DirectoryNotEmpty") {
      throw container_->refusal(response, Operation::remove);
    }
  }

 private:
  // PUT /container/path, or PUT ?comp=block for each block and then PUT ?comp=blocklist
  Async<http::Response> put_blob(const Upload& upload, const Blocks& blocks) {
    StorageRequest request = final_request(Api::blob, upload);
    std::string list;
    if (blocks.count <= 1) {
      request.headers.emplace_back("x-ms-blob-type", "BlockBlob");
      request.body = upload.content;
    } else {
      co_await send_blocks(Api::blob, upload.path, blocks);
      list = R"(<?xml version="1.0" encoding="utf-8"?><BlockList>)";
      for (std::size_t index = 0; index < blocks.count; ++index) {
        list += fmt::format("<Latest>{}</Latest>", blocks.id(index));
      }
      list += "</BlockList>";
      request.query.emplace_back("comp", "blocklist");
      request.body = Content(list);
    }
    CheckedCall call(container_->session(), std::move(request), service_checks_);
    co_return co_await container_->session().client().perform(call);
  }

  // A DFS file is in view from its creation, so it is written elsewhere and then renamed.
  Async<http::Response> put_path(const Upload& upload, const Blocks& blocks) {
    StorageRequest create = container_->request_for("PUT", Api::dfs, upload.scratch_path);
    create.query.emplace_back("resource", "file");
    require(co_await container_->perform(Role::query, std::move(create)));
    co_await send_blocks(Api::dfs, upload.scratch_path, blocks);
    StorageRequest flush = container_->request_for("PATCH", Api::dfs, upload.scratch_path);
    flush.query.emplace_back("action", "flush");
    flush.query.emplace_back("position", std::to_string(upload.content.size()));
    require(co_await container_->perform(Role::query, std::move(flush)));

    const StorageRequest rename = rename_request(upload);
    http::Response response = co_await container_->perform(Role::query, rename);
    if (error_code(response) == "RenameDestinationParentPathNotFound") {
      co_await create_directory(upload.path.substr(0, upload.path.rfind('/')));
      response = co_await container_->perform(Role::query, rename);
    }
    if (says_it_exists(response)) co_await remove(upload.scratch_path);
    co_return response;
  }

  Async<> send_blocks(Api api, const std::string& path, const Blocks& blocks) {
    return for_each_index(loop_, blocks.count, parallel_blocks_,
                          [this, api, &path, &blocks](std::size_t index) {
                            return send_block(api, path, blocks, index);
                          });
  }

  Async<> send_block(Api api, const std::string& path, const Blocks& blocks, std::size_t index) {
    StorageRequest request = container_->request_for(api == Api::dfs ? "PATCH" : "PUT", api, path);
    if (api == Api::dfs) {
      request.query.emplace_back("action", "append");
      request.query.emplace_back("position", std::to_string(index * blocks.size));
    } else {
      request.query.emplace_back("comp", "block");
      request.query.emplace_back("blockid", blocks.id(index));
    }
    request.body = blocks.at(index);
    CheckedCall call(container_->session(), std::move(request), service_checks_);
    require(co_await container_->session().client().perform(call));
  }

  Async<> create_directory(std::string path) {
    StorageRequest request = container_->request_for("PUT", Api::dfs, path);
    request.query.emplace_back("resource", "directory");
    request.headers.emplace_back("If-None-Match", "*");
    const http::Response response = co_await container_->perform(Role::query, std::move(request));
    if (!says_it_exists(response)) require(response);
  }

  // The one that brings the file into view.
  StorageRequest final_request(Api api, const Upload& upload) const {
    StorageRequest request = container_->request_for("PUT", api, upload.path);
    if (!upload.replaces) request.headers.emplace_back("If-None-Match", "*");
    return request;
  }

  StorageRequest rename_request(const Upload& upload) const {
    std::string source = '/' + http::encode_path(container_->name() + '/' + upload.scratch_path);
    if (const auto* const sas = std::get_if<Sas>(&container_->session().account().credential)) {
      source += '?' + sas->query;
    }
    StorageRequest request = final_request(Api::dfs, upload);
    request.headers.emplace_back("x-ms-rename-source", std::move(source));
    return request;
  }

  void require(const http::Response& response) const {
    if (!response.ok()) throw container_->refusal(response, Operation::write);
  }

  EventLoop& loop_;
  std::shared_ptr<Container> container_;
  std::unique_ptr<Store> store_;
  std::size_t parallel_blocks_;
  bool service_checks_ = true;
};

}  // namespace

std::unique_ptr<Writer> make_writer(EventLoop& loop, std::shared_ptr<Container> container,
                                    std::size_t parallel_blocks) {
  return std::make_unique<AzureWriter>(loop, std::move(container), parallel_blocks);
}

}  // namespace sluice::io::azure

#include "io/azure/assembly.h"

#include <fmt/core.h>

#include "io/azure/crc64.h"
#include "io/azure/replies.h"
#include "io/random_id.h"

namespace sluice::io::azure {
namespace {

using Role = http::Call::Role;

constexpr std::string_view stamp_header = "x-ms-meta-sluice_source";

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

void add_if_set(StorageRequest& request, std::string_view name, const std::string& value) {
  if (!value.empty()) request.headers.emplace_back(name, value);
}

std::string text_of(const Stamp& stamp) {
  return stamp.origin == 0 ? "" : fmt::format("{:016x}", stamp.origin);
}

// The same metadata, as DFS writes it.
std::string property_for(const Stamp& stamp) {
  return stamp.origin == 0 ? "" : "sluice_source=" + http::base64_encode(text_of(stamp));
}

}  // namespace

bool shows_stamp(const http::Response& response, const Stamp& stamp) {
  return stamp.origin != 0 &&
         (response.header(stamp_header) == text_of(stamp) ||
          response.header("x-ms-properties").find(property_for(stamp)) != std::string_view::npos);
}

bool says_it_exists(const http::Response& response) {
  const std::string_view code = error_code(response);
  return code == "BlobAlreadyExists" || code == "PathAlreadyExists" || code == "ConditionNotMet";
}

// PUT /container/new, with x-ms-rename-source: /container/old
Async<http::Response> rename_path(Container& from, std::string old_path, Container& to,
                                  std::string new_path, http::Pairs conditions) {
  std::string source = '/' + http::encode_path(from.name() + '/' + old_path);
  if (const auto* const sas = std::get_if<Sas>(&from.session().account().credential))
    source += '?' + sas->query;
  StorageRequest rename = to.request_for("PUT", Api::dfs, new_path);
  rename.headers = std::move(conditions);
  rename.headers.emplace_back("x-ms-rename-source", std::move(source));
  http::Response response = co_await to.perform(Role::transfer, rename);
  if (error_code(response) != "RenameDestinationParentPathNotFound") co_return response;

  StorageRequest create = to.request_for("PUT", Api::dfs, new_path.substr(0, new_path.rfind('/')));
  create.query.emplace_back("resource", "directory");
  create.headers.emplace_back("If-None-Match", "*");
  response = co_await to.perform(Role::query, std::move(create));
  if (!response.ok() && !says_it_exists(response)) throw to.refusal(response, Operation::write);
  co_return co_await to.perform(Role::transfer, rename);
}

Async<> LakeAssembly::put(std::uint64_t offset, Content content) {
  co_await container_.choose_api();
  StorageRequest request;
  if (container_.api_for_files() == Api::blob) {
    request = block_request(offset);
  } else {
    co_await create_scratch_file();
    request = container_.request_for("PATCH", Api::dfs, placement_.scratch_path);
    request.query.emplace_back("action", "append");
    request.query.emplace_back("position", std::to_string(offset));
  }
  request.body = content;
  require(co_await send_checked(std::move(request)));
}

Async<bool> LakeAssembly::commit(std::uint64_t size, Content tail) {
  co_await container_.choose_api();
  const bool uses_blob = container_.api_for_files() == Api::blob;
  if (tail.size() > 0 && (!uses_blob || !block_ids_.empty()))
    co_await put(size - tail.size(), tail);
  http::Response response;
  if (!uses_blob) {
    response = co_await flush_and_rename(size);
  } else if (block_ids_.empty()) {
    StorageRequest request = blob_request();
    request.body = tail;
    response = co_await send_checked(std::move(request));
  } else {
    response = co_await put_block_list();
  }
  co_return co_await is_committed(std::move(response));
}

Async<bool> LakeAssembly::is_committed(http::Response response) {
  if (response.ok()) co_return true;
  if (says_it_exists(response)) co_return false;
  // A SAS that may only create is refused the retry of a write that took effect.
  if ((response.status == 403 && !placement_.replaces) ||
      error_code(response) == "SourcePathNotFound") {
    const http::Response found = co_await container_.head(Role::query, placement_.path);
    if (found.ok()) co_return false;
  }
  throw container_.refusal(response, Operation::write);
}

// PUT /container/path?comp=block&blockid=ID
StorageRequest LakeAssembly::block_request(std::uint64_t offset) {
  if (block_ids_.size() == max_pieces) {
    throw StoreError(Failure::this_path,
                     "the file takes more than the 50,000 blocks that a blob may have; copy it to "
                     "a local folder first");
  }
  // Of one length, as the service demands, and never those of another writer of the same blob.
  if (id_prefix_.empty()) id_prefix_ = random_id(16);
  const std::string id = http::base64_encode(fmt::format("{}{:08}", id_prefix_, block_ids_.size()));
  block_ids_.emplace(offset, id);
  StorageRequest request = container_.request_for("PUT", Api::blob, placement_.path);
  request.query.emplace_back("comp", "block");
  request.query.emplace_back("blockid", id);
  return request;
}

// PUT /container/path
StorageRequest LakeAssembly::blob_request() const {
  StorageRequest request = final_blob_request();
  request.headers.emplace_back("x-ms-blob-type", "BlockBlob");
  return request;
}

StorageRequest LakeAssembly::final_blob_request() const {
  StorageRequest request = container_.request_for("PUT", Api::blob, placement_.path);
  request.headers = conditions();
  add_if_set(request, stamp_header, text_of(placement_.stamp));
  add_if_set(request, "x-ms-blob-content-md5", placement_.md5);
  add_if_set(request, "x-ms-blob-content-type", placement_.content_type);
  add_if_set(request, "x-ms-blob-content-encoding", placement_.content_encoding);
  return request;
}

http::Pairs LakeAssembly::conditions() const {
  if (placement_.replaces) return {};
  return {{"If-None-Match", "*"}};
}

// PUT /container/path?comp=blocklist
Async<http::Response> LakeAssembly::put_block_list() {
  std::string list = R"(<?xml version="1.0" encoding="utf-8"?><BlockList>)";
  for (const auto& [offset, id] : block_ids_) list += fmt::format("<Latest>{}</Latest>", id);
  list += "</BlockList>";
  StorageRequest request = final_blob_request();
  request.query.emplace_back("comp", "blocklist");
  request.body = Content(list);
  co_return co_await send_checked(std::move(request));
}

// A DFS file is in view from its creation, so it is written elsewhere and then renamed.
Async<> LakeAssembly::create_scratch_file() {
  const Semaphore::Permit alone = co_await creating_.acquire(1);
  if (has_scratch_file_) co_return;
  StorageRequest create = container_.request_for("PUT", Api::dfs, placement_.scratch_path);
  create.query.emplace_back("resource", "file");
  add_if_set(create, "x-ms-properties", property_for(placement_.stamp));
  require(co_await container_.perform(Role::query, std::move(create)));
  has_scratch_file_ = true;
}

Async<http::Response> LakeAssembly::flush_and_rename(std::uint64_t size) {
  co_await create_scratch_file();
  StorageRequest flush = container_.request_for("PATCH", Api::dfs, placement_.scratch_path);
  flush.query.emplace_back("action", "flush");
  flush.query.emplace_back("position", std::to_string(size));
  add_if_set(flush, "x-ms-content-md5", placement_.md5);
  add_if_set(flush, "x-ms-content-type", placement_.content_type);
  add_if_set(flush, "x-ms-content-encoding", placement_.content_encoding);
  const http::Response flushed = co_await container_.perform(Role::query, std::move(flush));
  require(flushed);

  // Another run of the same copy may have begun the scratch file again.
  http::Pairs guards = conditions();
  guards.emplace_back("x-ms-source-if-match", quote_etag(flushed.header("ETag")));
  http::Response response = co_await rename_path(container_, placement_.scratch_path, container_,
                                                 placement_.path, std::move(guards));
  if (says_it_exists(response)) {
    StorageRequest remove = container_.request_for("DELETE", Api::dfs, placement_.scratch_path);
    co_await container_.perform(Role::query, std::move(remove));
  }
  co_return response;
}

Async<http::Response> LakeAssembly::send_checked(StorageRequest request) {
  CheckedCall call(container_.session(), std::move(request), service_checks_);
  co_return co_await container_.session().client().perform(call);
}

void LakeAssembly::require(const http::Response& response) const {
  if (!response.ok()) throw container_.refusal(response, Operation::write);
}

}  // namespace sluice::io::azure

#include "io/azure/writer.h"

#include <fmt/core.h>

#include "io/azure/assembly.h"
#include "io/azure/replies.h"
#include "io/azure/store.h"

namespace sluice::io::azure {
namespace {

using Role = http::Call::Role;

// The service is silent while it copies, so one request must stay well inside the timeout.
constexpr std::uint64_t max_whole_copy_bytes = 256 << 20;
constexpr std::uint64_t copy_block_bytes = 32 << 20;
constexpr std::size_t parallel_copy_blocks = 32;
constexpr int max_copies_refused = 3;

void refuse_if_leased(const http::Response& response) {
  if (!error_code(response).starts_with("Lease")) return;
  throw StoreError(Failure::this_path,
                   "the file is leased, so it stays; run again once its holder has let it go");
}

// Whether one request may speak for both.
bool share_a_sign_in(Container& one, Container& other) {
  const Account& left = one.session().account();
  const Account& right = other.session().account();
  return left.name == right.name && left.dfs == right.dfs &&
         left.credential.index() == right.credential.index() &&
         !one.session().has_encryption_key() && !other.session().has_encryption_key();
}

struct CopyRefused {};

class AzureWriter final : public Writer {
 public:
  AzureWriter(EventLoop& loop, std::shared_ptr<Container> container)
      : loop_(loop), container_(std::move(container)) {}

  // PUT /container?restype=container, or on DFS ?resource=filesystem
  Async<bool> prepare(std::string directory) override {
    http::Response listing = co_await container_->list(std::move(directory), "", 1);
    if (!says_container_is_missing(listing)) {
      if (error_code(listing) == "PathNotFound") co_return true;
      // A credential may be for writing alone.
      if (error_code(listing) == "AuthorizationPermissionMismatch") co_return false;
      if (!listing.ok()) throw container_->refusal(listing, Operation::list);
      const ListPage page = container_->api() == Api::dfs ? parse_path_list(listing)
                                                          : parse_blob_list(std::move(listing));
      co_return page.files.empty() && page.directories.empty() && page.continuation.empty();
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
    co_return true;
  }

  std::unique_ptr<Assembly> begin(Placement placement) override {
    return std::make_unique<LakeAssembly>(loop_, *container_, std::move(placement),
                                          service_checks_);
  }

  Async<std::optional<Occupant>> look_at(std::string path, Stamp stamp) override {
    const http::Response response = co_await container_->head(Role::transfer, path);
    // What cannot be seen is still never replaced unasked, since each write has its condition.
    // But the size of a copy by the service could not be checked.
    if (response.status == 404 || error_code(response) == "AuthorizationPermissionMismatch") {
      if (response.status != 404) copies_refused_ = max_copies_refused;
      co_return std::nullopt;
    }
    if (!response.ok()) throw container_->refusal(response, Operation::read);
    Occupant occupant{parse_properties(std::move(path), response)};
    occupant.has_stamp = shows_stamp(response, stamp);
    occupant.is_regular = !occupant.properties.is_directory;
    co_return occupant;
  }

  Async<Outcome> rename_from(Store& source, const FileEntry& file, std::string path) override {
    const std::shared_ptr<Container> from = container_of(source);
    co_await container_->choose_api();
    if (!from || !renames_ || container_->api() != Api::dfs || !share_a_sign_in(*from, *container_))
      co_return Outcome::impossible;
    http::Pairs conditions;
    conditions.emplace_back("If-None-Match", "*");
    conditions.emplace_back("x-ms-source-if-match", quote_etag(file.etag));
    const http::Response response =
        co_await rename_path(*from, file.path, *container_, path, std::move(conditions));
    if (response.ok()) co_return Outcome::done;

    // An attempt whose reply was lost may have done it, and a rename keeps the ETag.
    const std::optional<Occupant> there = co_await look_at(path, Stamp());
    if (there && there->properties.file.etag == file.etag) {
      const std::optional<FileEntry> left = co_await source.stat(file.path);
      if (!left || left->etag != file.etag) co_return Outcome::done;
    }
    if (there) co_return Outcome::taken;
    if (error_code(response) == "SourceConditionNotMet") throw replaced_file();
    if (response.status == 403 || response.status == 400) renames_ = false;
    co_return Outcome::impossible;
  }

  Async<Outcome> copy_from(Store& source, const FileEntry& file, Placement placement) override {
    const std::shared_ptr<Container> from = container_of(source);
    co_await container_->choose_api();
    // The service checks an MD5 only when it copies a file in one piece.
    const bool is_whole = file.size <= max_whole_copy_bytes;
    if (!from || copies_refused_ >= max_copies_refused || file.size == 0 ||
        (!is_whole && !placement.md5.empty()) || container_->api_for_files() != Api::blob ||
        container_->session().has_encryption_key() ||
        !container_->session().may_see_credentials_of(from->session())) {
      co_return Outcome::impossible;
    }
    LakeAssembly assembly(loop_, *container_, placement, service_checks_);
    try {
      Async<bool> copying = is_whole ? copy_whole(*from, file, assembly, placement.md5)
                                     : copy_blocks(*from, file, assembly);
      const bool is_written = co_await std::move(copying);
      if (!is_written) co_return Outcome::taken;
      co_await require_size(placement, file.size);
      copies_refused_ = 0;
      co_return Outcome::done;
    } catch (const CopyRefused&) {
      // Reading the file here either works or tells what is really wrong.
      ++copies_refused_;
    }
    co_return Outcome::impossible;
  }

  Async<> remove(const FileEntry& file) override {
    co_await container_->choose_api();
    StorageRequest request = container_->request_for("DELETE", container_->api(), file.path);
    request.headers.emplace_back("If-Match", quote_etag(file.etag));
    const http::Response response =
        co_await container_->perform(Role::transfer, std::move(request));
    if (response.ok() || response.status == 404) co_return;
    refuse_if_leased(response);
    if (response.status != 412) throw container_->refusal(response, Operation::remove);
    // The condition may also fail for want of any file.
    const std::optional<Occupant> there = co_await look_at(file.path, Stamp());
    if (there) throw replaced_file();
  }

  Async<> remove_directory(std::string path) override {
    co_await container_->choose_api();
    // To Blob, the name without its slash may be that of a file.
    if (container_->api() == Api::blob) co_return;
    path.pop_back();
    StorageRequest request = container_->request_for("DELETE", Api::dfs, path);
    request.query.emplace_back("recursive", "false");
    const http::Response response = co_await container_->perform(Role::query, std::move(request));
    if (!response.ok() && response.status != 404 && error_code(response) != "DirectoryNotEmpty") {
      throw container_->refusal(response, Operation::remove);
    }
  }

 private:
  // Put Blob From URL
  Async<bool> copy_whole(Container& from, const FileEntry& file, const LakeAssembly& assembly,
                         const std::string& md5) {
    StorageRequest request = assembly.blob_request();
    if (!md5.empty()) request.headers.emplace_back("x-ms-source-content-md5", md5);
    const http::Response response = co_await send_from(from, file, std::move(request));
    if (!response.ok() && error_code(response) != "BlobAlreadyExists") throw CopyRefused();
    co_return response.ok();
  }

  Async<bool> copy_blocks(Container& from, const FileEntry& file, LakeAssembly& assembly) {
    const Pieces pieces(file.size, copy_block_bytes);
    co_await for_each_index(loop_, pieces.count, parallel_copy_blocks, [&](std::size_t index) {
      return copy_block(from, file, assembly, pieces.offset_of(index), pieces.size_of(index));
    });
    co_return co_await assembly.commit(file.size, Content());
  }

  // Put Block From URL
  Async<> copy_block(Container& from, const FileEntry& file, LakeAssembly& assembly,
                     std::uint64_t offset, std::uint64_t size) {
    StorageRequest request = assembly.block_request(offset);
    request.headers.emplace_back("x-ms-source-range",
                                 fmt::format("bytes={}-{}", offset, offset + size - 1));
    const http::Response response = co_await send_from(from, file, std::move(request));
    if (!response.ok()) throw CopyRefused();
  }

  static Async<http::Pairs> source_headers(Container& from, const FileEntry& file) {
    std::optional<http::Pairs> headers =
        co_await from.session().as_copy_source(from.name() + '/' + file.path);
    if (!headers) throw CopyRefused();
    co_return std::move(*headers);
  }

  Async<http::Response> send_from(Container& from, const FileEntry& file, StorageRequest request) {
    request.headers.emplace_back("x-ms-source-if-match", quote_etag(file.etag));
    request.late_headers = [&from, &file] { return source_headers(from, file); };
    return container_->perform(Role::query, std::move(request));
  }

  // A service that does not know the copy headers takes the request for an empty upload.
  Async<> require_size(const Placement& placement, std::uint64_t size) {
    const std::optional<Occupant> copy = co_await look_at(placement.path, placement.stamp);
    if (!copy || !copy->has_stamp || copy->properties.file.size == size) co_return;
    co_await remove(copy->properties.file);
    throw CopyRefused();
  }

  EventLoop& loop_;
  std::shared_ptr<Container> container_;
  bool service_checks_ = true;
  bool renames_ = true;
  int copies_refused_ = 0;  // In a row.
};

}  // namespace

std::unique_ptr<Writer> make_writer(EventLoop& loop, std::shared_ptr<Container> container) {
  return std::make_unique<AzureWriter>(loop, std::move(container));
}

}  // namespace sluice::io::azure

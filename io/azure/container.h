#pragma once

#include "io/azure/refusal.h"
#include "io/azure/session.h"

namespace sluice::io::azure {

// One container, and the API through which it is reached. Its store and its writer share it.
class Container {
 public:
  Container(EventLoop& loop, Account account, std::string name, const Access& access,
            const Environment& environment)
      : session_(loop, std::move(account), access, environment),
        name_(std::move(name)),
        choosing_(loop, 1) {}

  Session& session() { return session_; }
  const std::string& name() const { return name_; }

  // Runs with the first call. Those that come meanwhile wait for its answer.
  Async<> choose_api();

  // DFS on a hierarchical account, and Blob on a flat one.
  Api api() const { return api_.value_or(Api::blob); }

  // Blob wherever it answers: only there does one request write a whole file, or tell its tier.
  Api api_for_files() const { return blob_answers_ ? Api::blob : api(); }

  StorageRequest request_for(std::string method, Api api, std::string_view path) const;
  Async<http::Response> perform(http::Call::Role role, StorageRequest request);

  // The reply to a HEAD of a file or directory, whatever its status.
  Async<http::Response> head(http::Call::Role role, std::string path);

  // The reply to a GET of at most so many of a file's first bytes, whatever its status.
  Async<http::Response> read_start(std::string path, std::size_t max_bytes);

  // The reply to a listing, whatever its status. `api` then tells how to read it.
  Async<http::Response> list(std::string directory, std::string continuation,
                             std::size_t max_entries);

  StoreError refusal(const http::Response& response, Operation operation) const {
    return explain_refusal(response, operation, session_.account(), name_);
  }

 private:
  Async<> ask_account();
  Async<http::Response> perform_by_either_api(http::Call::Role role, bool may_switch,
                                              std::function<StorageRequest()> make_request);
  bool shows_flat_account(const http::Response& response) const;
  StorageRequest list_request(std::string_view directory, const std::string& continuation,
                              std::size_t max_entries) const;

  Session session_;
  std::string name_;
  Semaphore choosing_;
  std::optional<Api> api_;
  bool blob_answers_ = false;
};

}  // namespace sluice::io::azure

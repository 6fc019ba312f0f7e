#pragma once

#include <functional>
#include <optional>

#include "io/azure/account.h"
#include "io/azure/shared_key.h"
#include "io/azure/token_source.h"
#include "io/http/client.h"

namespace sluice::io::azure {

// A storage request before it is dated and signed.
struct StorageRequest {
  std::string method;
  Api api = Api::blob;
  std::string path;  // From the container on, not encoded.
  http::Pairs query;
  http::Pairs headers;
  Content body{};
  // More headers, made afresh for each attempt because they hold something that expires.
  std::function<Async<http::Pairs>()> late_headers{};
};

// An account, and everything needed to make signed calls to it.
class Session {
 public:
  Session(EventLoop& loop, Account account, const Access& access, const Environment& environment);

  const Account& account() const { return account_; }
  http::Client& client() { return client_; }
  const http::Client& client() const { return client_; }

  bool has_encryption_key() const { return account_.encryption_key.has_value(); }

  // The headers that name a file of this account as the source of a server-side copy, and
  // authorise the reading of it. `path` is from the container on, and not encoded. Nothing if the
  // account has no Blob endpoint or an encryption key is in use.
  Async<std::optional<http::Pairs>> as_copy_source(std::string path);

  // Whether this account's Blob host can be trusted with what `source.as_copy_source` gives.
  bool may_see_credentials_of(const Session& source) const;

  // A storage request as a call. Subclasses may change `request` between attempts.
  class Call : public http::Call {
   public:
    Call(Session& session, Role role, StorageRequest storage_request)
        : request(std::move(storage_request)), session_(session), role_(role) {}

    Role role() const override { return role_; }
    Async<http::Request> prepare() override;
    bool should_retry(const http::Response& response) override;

   protected:
    StorageRequest request;

   private:
    bool is_read() const { return request.method == "GET" || request.method == "HEAD"; }
    void authorise(http::Request& wire, const std::string& path) const;
    bool should_switch_identity(const http::Response& response);

    Session& session_;
    Role role_;
    std::string token_;
    int tokens_refused_ = 0;
    bool tries_as_public_ = false;
    bool was_refused_as_public_ = false;
    bool omits_encryption_key_ = false;
  };

 private:
  // Empty if reads are to go without one, because an identity that was only a guess has failed.
  Async<std::string> token_for_reading();
  std::string_view signing_name() const;

  Account account_;
  http::Client client_;
  std::optional<Signer> signer_;
  std::optional<TokenSource> tokens_;
  // What has been learnt about an identity that was only a guess.
  bool token_has_served_ = false;
  bool is_public_ = false;
};

}  // namespace sluice::io::azure

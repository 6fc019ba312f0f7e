#pragma once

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
};

// An account, and everything needed to make signed calls to it.
class Session {
 public:
  Session(EventLoop& loop, Account account, const Access& access, const Environment& environment);

  const Account& account() const { return account_; }
  http::Client& client() { return client_; }
  const http::Client& client() const { return client_; }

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
    Session& session_;
    Role role_;
    std::string token_;
    int tokens_refused_ = 0;
  };

 private:
  Account account_;
  http::Client client_;
  std::optional<Signer> signer_;
  std::optional<TokenSource> tokens_;
};

}  // namespace sluice::io::azure

#pragma once

#include "tools/lake/account.h"
#include "tools/lake/faults.h"
#include "tools/lake/message.h"
#include "tools/lake/request_log.h"
#include "tools/lake/routes.h"

namespace sluice::lake {

// Everything between a parsed request and the bytes of its reply. It knows no sockets.
class Service {
 public:
  explicit Service(const Settings& settings);

  const Account& account() const { return account_; }
  bool is_over_limit(const Request& request) const;
  Transmission answer(Request& request);

 private:
  const Fault* choose_fault(const Call& call, std::string_view operation);
  Reply perform(const Call& call, const Route* route);
  Reply reply_to(const Call& call, const Route* route, const Fault* fault);

  Account account_;
  Faults faults_;
  RequestLog log_;
};

}  // namespace sluice::lake

#pragma once

#include <map>
#include <random>
#include <string>

#include "tools/lake/write_log.h"

namespace sluice::lake {

struct Query;

// The Log Analytics workspace that the account sends its write log to.
class Workspace {
 public:
  explicit Workspace(const Settings& settings);

  const std::string& id() const { return id_; }
  WriteLog& log() { return log_; }

  // The reply to an authorized request for a query, or its error.
  Reply answer(const Call& call);

 private:
  struct Cached {
    Instant time;
    std::string body;
  };

  Reply answer_or_recall(const Call& call, std::string_view text, std::string_view timespan);
  std::string evaluate(Query query);
  bool happens(double fraction) { return std::bernoulli_distribution(fraction)(random_); }

  const Settings& settings_;
  std::string id_;
  WriteLog log_;
  std::mt19937_64 random_;
  std::map<std::pair<std::string, std::string>, Cached> cache_;  // By query and timespan.
};

}  // namespace sluice::lake

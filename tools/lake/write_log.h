// The StorageBlobLogs table: a row for each change that a client asks of the lake.
#pragma once

#include <deque>
#include <optional>
#include <random>
#include <string>

#include "tools/lake/dates.h"
#include "tools/lake/routes.h"
#include "tools/lake/settings.h"

namespace sluice::lake {

struct LogRow {
  Instant generated{};
  Instant ingested{};
  Instant visible{};
  std::string account{};
  std::string operation{};
  std::string status_code{};
  std::string status_text{};
  std::string uri{};
  std::string object_key{};
  std::string source_uri{};
  std::string destination_uri{};
  std::string etag{};
  std::optional<Instant> last_modified{};
  std::string correlation_id{};
};

class WriteLog {
 public:
  explicit WriteLog(const Settings& settings) : settings_(settings), random_(settings.seed) {}

  // The service's name for the call, or nothing if it is no change. Ask before the call is
  // performed: the name depends on whether it finds a directory.
  static std::string_view operation_of(const Account& account, const Call& call,
                                       const Route& route);

  void add(std::string_view operation, const Call& call, const Reply& reply);

  // In the order of writing, those not yet visible included.
  const std::deque<LogRow>& rows() const { return rows_; }

 private:
  void ingest(LogRow row);
  Ticks up_to(unsigned milliseconds);

  const Settings& settings_;
  std::mt19937_64 random_;
  std::deque<LogRow> rows_;
};

}  // namespace sluice::lake

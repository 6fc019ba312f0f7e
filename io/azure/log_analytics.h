#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/azure/container.h"

namespace sluice::io::azure {

bool is_workspace_id(std::string_view text);

// Asks a Log Analytics workspace what has been written in one container.
class WriteLog {
 public:
  // By the time of ingestion, in Unix seconds on the service's clock. The end is not included.
  struct Window {
    std::int64_t from = 0;
    std::optional<std::int64_t> to;
  };

  struct Write {
    std::string path;      // A renamed directory's ends in a slash.
    std::string ingested;  // As the service spells it.
  };

  struct Reply {
    std::vector<Write> writes;
    bool is_whole = true;
    std::optional<std::int64_t> service_time;
  };

  // An empty `url` is that of the account's cloud. Contacts nothing. Throws UsageError.
  WriteLog(EventLoop& loop, Container& container, std::string workspace, const std::string& url,
           const Access& access, const Environment& environment);

  // Throws StoreError or Cancelled.
  Async<Reply> read(Window window, std::size_t max_rows);

  void cancel() { client_.cancel(); }

 private:
  class Query;

  std::string query_text(Window window, std::size_t max_rows) const;
  Reply parse(const http::Response& response, std::size_t max_rows) const;
  std::optional<std::string> path_in(std::string_view uri) const;
  StoreError refusal(const http::Response& response) const;

  std::string account_;
  std::string container_;
  std::string workspace_;
  LogService service_;
  http::Url url_;
  http::Client client_;
  TokenSource tokens_;
};

}  // namespace sluice::io::azure

#include "engine/monitor/metrics.h"

#include <algorithm>
#include <vector>

#include <fmt/core.h>

namespace sluice::engine {
namespace {

struct Sample {
  std::string_view label;
  std::uint64_t value;
};

class Exposition {
 public:
  template <class Number>
  void add(std::string_view name, std::string_view help, Number value) {
    declare(name, help);
    text += fmt::format("sluice_{} {}\n", name, value);
  }

  void add(std::string_view name, std::string_view help, std::string_view label,
           const std::vector<Sample>& samples) {
    declare(name, help);
    for (const Sample& sample : samples)
      text += fmt::format("sluice_{}{{{}=\"{}\"}} {}\n", name, label, sample.label, sample.value);
  }

  std::string text;

 private:
  void declare(std::string_view name, std::string_view help) {
    text += fmt::format("# HELP sluice_{0} {1}\n# TYPE sluice_{0} {2}\n", name, help,
                        name.ends_with("_total") ? "counter" : "gauge");
  }
};

}  // namespace

// Only counts that never fall, under --follow too, may be counters.
std::string metrics_text(const Summary& summary, const Progress& progress) {
  Exposition out;
  out.add("run_seconds", "Time since the run began.", summary.seconds);
  out.add("read_bytes_total", "Stored bytes read from the source.", summary.bytes.read);
  out.add("written_bytes_total", "Bytes of output delivered.", summary.bytes.written);
  out.add("files_total", "Files that have been dealt with.", "outcome",
          {{"done", summary.files.done}, {"failed", summary.files.failed}});
  out.add("pending_files", "Files selected and not yet finished.",
          progress.files_selected - std::min(progress.files_selected, progress.files_done));
  out.add("records_total", "Records of files that have been dealt with.", "outcome",
          {{"delivered", summary.records.delivered},
           {"filtered", summary.records.filtered},
           {"rejected", summary.records.rejected}});
  out.add("http_requests_total", "Requests sent, retries included.", summary.http.requests);
  out.add("http_retries_total", "Requests sent again.", summary.http.retries);
  out.add("http_throttled_total", "Replies that asked to slow down.", summary.http.throttled);
  if (summary.command == Summary::Command::export_records) {
    out.add("queue_depth", "Files at each stage of an export.", "queue",
            {{"waiting", progress.queues.files_waiting},
             {"open", progress.queues.files_open},
             {"uncommitted", progress.queues.files_uncommitted}});
    out.add("kept_pages", "Pages that the endpoint has refused.", summary.posts.kept);
  }
  if (summary.command == Summary::Command::look_up) {
    out.add("lookups_total", "Incoming records that have been looked up.", "outcome",
            {{"found", summary.lookups.found},
             {"missing", summary.lookups.missing},
             {"failed", summary.lookups.failed}});
  }
  out.add("polls_total", "Polls that ran to their end.", summary.following.polls);
  out.add("outages_total", "Outages that have begun.", summary.following.outages);
  out.add("in_outage", "1 while an outage is being waited out.", progress.is_in_outage ? 1 : 0);
  if (progress.lag_seconds)
    out.add("lag_seconds", "Age of the last poll that ran to its end.", *progress.lag_seconds);
  return std::move(out.text);
}

}  // namespace sluice::engine

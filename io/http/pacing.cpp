#include "io/http/pacing.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <ctime>

#include "io/http/date.h"

namespace sluice::io::http {
namespace {

using std::chrono::milliseconds;

constexpr milliseconds first_backoff{50};
constexpr milliseconds max_backoff{20'000};

constexpr double min_round = 16;
// Slow replies alone never push the limit below this; only throttling does.
constexpr double latency_floor = 16;

}  // namespace

bool is_throttling(int status) {
  return status == 503 || status == 429;
}

bool is_transient(int status) {
  return is_throttling(status) || status == 408 || status == 500 || status == 502 || status == 504;
}

milliseconds requested_delay(const Response& response) {
  for (const auto& [name, unit_ms] :
       {std::pair{"retry-after-ms", 1}, {"x-ms-retry-after-ms", 1}, {"retry-after", 1000}}) {
    const std::string_view text = response.header(name);
    std::uint32_t count = 0;
    if (std::from_chars(text.data(), text.data() + text.size(), count).ec == std::errc()) {
      return milliseconds(count) * unit_ms;
    }
  }
  const auto date = parse_date(response.header("retry-after"));
  if (!date) return {};
  // By the server's own clock, if it tells the time.
  const std::int64_t now = parse_date(response.header("date")).value_or(std::time(nullptr));
  return std::chrono::seconds(std::max<std::int64_t>(*date - now, 0));
}

milliseconds backoff_delay(int retry, std::minstd_rand& random) {
  const milliseconds ceiling = std::min(first_backoff * (1 << std::min(retry, 16)), max_backoff);
  return milliseconds(std::uniform_int_distribution(ceiling.count() / 2, ceiling.count())(random));
}

ConcurrencyLimit::ConcurrencyLimit(std::size_t maximum, std::size_t start)
    : maximum_(static_cast<double>(maximum)),
      limit_(static_cast<double>(std::min(start, maximum))) {}

void ConcurrencyLimit::on_reply(std::chrono::steady_clock::duration latency, bool wanted_more) {
  ++round_.replies;
  round_.latency_ms += std::chrono::duration<double, std::milli>(latency).count();
  round_.wanted_more = round_.wanted_more || wanted_more;
  end_round_if_due();
}

void ConcurrencyLimit::on_throttled() {
  ++round_.throttled;
  end_round_if_due();
}

void ConcurrencyLimit::end_round_if_due() {
  const double total = round_.replies + round_.throttled;
  if (total < std::max(min_round, limit_)) return;
  const Round round = std::exchange(round_, {});
  if (round.throttled > 0) {
    // The share that got through is the service's capacity. Shrinking in proportion, rather than
    // by half, keeps an occasional 503 from collapsing the limit.
    doubling_ = false;
    limit_ = limit_ * std::max(round.replies / total, 0.5) + 0.5;
  } else {
    follow_latency(round.latency_ms / round.replies, round.wanted_more);
  }
  limit_ = std::clamp(limit_, 1.0, maximum_);
}

void ConcurrencyLimit::follow_latency(double mean_ms, bool wanted_more) {
  // The baseline creeps upwards, so that a route which has become slower is accepted in time.
  const double baseline = std::min(mean_ms, baseline_ms_.value_or(mean_ms) * 1.01);
  baseline_ms_ = baseline;
  if (mean_ms > 3 * baseline + 10) {
    // Requests are queueing somewhere, and more of them would only lengthen the queue.
    doubling_ = false;
    limit_ = std::max(limit_ * 0.9, std::min(limit_, latency_floor));
  } else if (wanted_more && mean_ms < 1.5 * baseline + 2) {
    limit_ += doubling_ ? limit_ : std::sqrt(limit_);
  }
}

}  // namespace sluice::io::http

#include "engine/deliver/poster.h"

#include <fmt/core.h>

#include "engine/deliver/page_head.h"
#include "io/error.h"

namespace sluice::engine {
namespace {

namespace http = io::http;
using Kind = Poster::Verdict::Kind;

constexpr http::Manners manners{
    .first_connections = 8, .longest_pause = std::chrono::hours(1), .pauses_together = true};

// Or pages that are known to fail would hold every run up for a minute each.
constexpr int retries_of_known_failure = 2;

bool is_passing(int status) {
  return http::is_transient(status) || status >= 500;
}

// The receiver itself failed, perhaps at this page. The other 5xx say that it was not reached.
bool is_crash(int status) {
  return status >= 500 && (status < 502 || status > 504);
}

// Empty if the status may be about the page.
std::string_view cure_for(int status) {
  if (status < 400) return "redirects are not followed, so give the final URL";
  if (status == 401 || status == 403 || status == 407) {
    return "check the credentials in --header, --header-env or the URL";
  }
  if (status == 404 || status == 410 || status == 421) return "check the URL";
  if (status == 405 || status == 415) return "check that the URL takes a POST of application/json";
  if (status == 402) return "check the account with the receiver";
  if (status == 414 || status == 431) return "shorten the URL or the headers";
  return status == 426 ? "use https://" : "";
}

}  // namespace

class Poster::Call final : public http::Call {
 public:
  Call(const Poster& poster, std::string_view page, bool was_refused_before)
      : poster_(poster), page_(page), was_refused_before_(was_refused_before) {}

  Role role() const override { return Role::transfer; }

  io::Async<http::Request> prepare() override {
    if (poster_.is_winding_down_) throw io::Cancelled();
    if (++attempts_ == 1) acknowledged_at_start_ = poster_.acknowledged_;
    if (attempts_ <= 2) acknowledged_at_retry_ = poster_.acknowledged_;
    co_return poster_.receiver_.request_for(id_of_page(page_), page_);
  }

  bool should_retry(const http::Response& response) override {
    const bool is_known_failure =
        was_refused_before_ && is_crash(response.status) && attempts_ > retries_of_known_failure;
    return is_passing(response.status) && !is_known_failure;
  }

  bool others_passed() const { return poster_.acknowledged_ > acknowledged_at_start_; }

  // Pages that were on their way when the network failed prove nothing.
  bool others_passed_since_failing() const {
    return poster_.acknowledged_ > acknowledged_at_retry_;
  }

 private:
  const Poster& poster_;
  std::string_view page_;
  bool was_refused_before_;
  int attempts_ = 0;
  std::uint64_t acknowledged_at_start_ = 0;
  std::uint64_t acknowledged_at_retry_ = 0;
};

Poster::Poster(io::EventLoop& loop, Receiver receiver, const http::Settings& settings,
               const io::Environment& environment)
    : receiver_(std::move(receiver)), client_(loop, settings, environment, manners) {}

io::Async<Poster::Verdict> Poster::post(std::string_view page, bool was_refused_before) {
  while (true) {
    Call call(*this, page, was_refused_before);
    http::Response response;
    try {
      response = co_await client_.perform(call);
    } catch (const io::StoreError& error) {
      co_return Verdict{call.others_passed_since_failing() ? Kind::refused : Kind::hopeless,
                        error.what(), error.is_passing()};
    }
    if (response.ok()) {
      ++acknowledged_;
      suspects_ = 0;
      co_return Verdict{};
    }
    if (!is_passing(response.status)) co_return judge(response);
    // Throttling is never about the page.
    if (response.status == 429 && call.others_passed()) continue;

    // With no other page to go by, as with the last or with --in-order, one gets the blame.
    const bool is_to_blame = call.others_passed() || (is_crash(response.status) &&
                                                      (was_refused_before || ++suspects_ == 1));
    if (is_to_blame) co_return Verdict{Kind::refused, receiver_.describe(response)};
    co_return Verdict{Kind::hopeless,
                      fmt::format("it was still busy or failing after every retry ({}); run again "
                                  "later, or with fewer --connections",
                                  receiver_.describe(response)),
                      true};
  }
}

Poster::Verdict Poster::judge(const http::Response& response) const {
  const std::string_view cure = cure_for(response.status);
  if (cure.empty()) return {Kind::refused, receiver_.describe(response)};
  return {Kind::hopeless, fmt::format("{} ({})", cure, receiver_.describe(response))};
}

}  // namespace sluice::engine

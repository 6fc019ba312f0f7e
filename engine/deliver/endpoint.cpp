#include "engine/deliver/endpoint.h"

#include <map>
#include <thread>

#include <boost/asio/post.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <fmt/core.h>

#include "engine/deliver/kept_pages.h"
#include "engine/deliver/line_file.h"
#include "engine/deliver/page_head.h"
#include "engine/deliver/page_queue.h"
#include "engine/deliver/poster.h"
#include "engine/deliver/stopping.h"

namespace sluice::engine {
namespace {

namespace asio = boost::asio;
using Kind = Poster::Verdict::Kind;

constexpr std::size_t connection_bytes = 128 << 10;
constexpr std::size_t max_adaptive_connections = 64;
constexpr std::size_t max_refusals_in_a_row = 100;

io::http::Settings http_for(const EndpointSettings& settings) {
  io::http::Settings http = settings.remote.access.http;
  const std::size_t affordable = settings.remote.memory_bytes / 2 / connection_bytes;
  if (http.adaptive) {
    http.max_connections = std::min({http.max_connections, affordable, max_adaptive_connections});
  }
  if (settings.is_in_order || http.max_connections == 0) http.max_connections = 1;
  return http;
}

std::size_t queue_bytes(std::size_t memory_bytes, std::size_t connections) {
  return memory_bytes - std::min(connections * connection_bytes, memory_bytes / 4 * 3);
}

class HttpEndpoint final : public Endpoint {
 public:
  HttpEndpoint(EndpointSettings settings, const io::http::Settings& http,
               const io::Environment& environment, Ledger& ledger)
      : ledger_(ledger),
        stopping_(settings.remote.stopping),
        is_in_order_(settings.is_in_order),
        poster_(loop_, Receiver(settings.remote.url, std::move(settings.headers)), http,
                environment),
        kept_(settings.kept_pages),
        queue_(queue_bytes(settings.remote.memory_bytes, http.max_connections),
               [this] { asio::post(loop_, [this] { add_senders(); }); }),
        // More than the connections, since a sender stays with a page that waits to be retried.
        max_senders_(is_in_order_ ? 1 : 2 * http.max_connections) {
    io::spawn(loop_, watch_for_stop());
    thread_ = std::thread([this] { loop_.run(); });
  }

  ~HttpEndpoint() override {
    asio::post(loop_, [this] { give_up(); });
    thread_.join();
  }

  void resend_kept() override {
    // A series for each source, so that a refusal holds back only what came after it.
    std::map<std::string, std::shared_ptr<Tally>> tallies;
    try {
      for (const KeptPages::Entry& entry : kept_.load()) {
        std::string page = read_line_file(kept_.path_of(entry));
        if (id_of_page(page).empty()) {
          ledger_.update([](Summary& summary) { ++summary.posts.kept; });
          ledger_.report({kept_.path_of(entry), std::nullopt,
                          R"(this kept page no longer starts with {"id":"; mend it or delete it)"});
          continue;
        }
        auto& tally = tallies[is_in_order_ ? source_of_page(page) : ""];
        if (!tally) tally = std::make_shared<Tally>();
        add({std::move(page), 0, tally, entry.key});
      }
    } catch (const io::Cancelled&) {  // NOLINT(bugprone-empty-catch): the rest stay kept.
    }
    for (const auto& [source, tally] : tallies) queue_.wait_for(*tally);
  }

  std::unique_ptr<Series> begin_series() override { return std::make_unique<QueuedSeries>(*this); }

 private:
  class QueuedSeries final : public Series {
   public:
    explicit QueuedSeries(HttpEndpoint& endpoint) : endpoint_(endpoint) {}

    void post(std::string_view page, std::uint32_t records) override {
      endpoint_.add({std::string(page), records, tally_, std::nullopt});
    }

    Outcome wait() override {
      const Outcome outcome = endpoint_.queue_.wait_for(*tally_);
      try {
        if (outcome.refused_pages > 0) endpoint_.kept_.sync();
        return outcome;
      } catch (const std::system_error& error) {
        // What may not outlast a crash is as good as unsent.
        endpoint_.ledger_.stop(error.what());
        return {0, 0, outcome.refused_pages + outcome.unsent_pages,
                outcome.refused_records + outcome.unsent_records};
      }
    }

   private:
    HttpEndpoint& endpoint_;
    std::shared_ptr<Tally> tally_ = std::make_shared<Tally>();
  };

  bool is_stopping() const { return ledger_.stopping() || (stopping_ != nullptr && *stopping_); }

  void add(QueuedPage page) {
    if (is_stopping()) throw io::Cancelled();
    queue_.add(std::move(page));
  }

  // All that follows runs on the endpoint's thread.

  void add_senders() {
    while (senders_ < max_senders_) {
      std::optional<QueuedPage> page = queue_.take();
      if (!page) return;
      ++senders_;
      io::spawn(loop_, send_from(std::move(page)));
    }
  }

  io::Async<> send_from(std::optional<QueuedPage> page) {
    for (; page; page = queue_.take()) {
      Fate fate = Fate::unsent;
      try {
        if (!is_stopping()) fate = co_await send(*page);
      } catch (const io::Cancelled&) {  // NOLINT(bugprone-empty-catch): it stays unsent.
      } catch (const std::exception& error) {
        stop(error.what());
      }
      queue_.settle(std::move(*page), fate);
    }
    --senders_;
  }

  io::Async<Fate> send(const QueuedPage& page) {
    if (page.tally->held_by) co_return keep(page);
    const bool was_kept = !kept_.empty() && kept_.contains(key_of(page));
    const Poster::Verdict verdict = co_await poster_.post(page.text, was_kept);
    if (verdict.kind == Kind::refused) co_return refuse(page, verdict.cause);
    if (verdict.kind == Kind::hopeless) {
      stop(verdict.cause, verdict.is_outage);
      co_return Fate::unsent;
    }
    refusals_in_a_row_ = 0;
    if (was_kept) kept_.drop(key_of(page));
    ledger_.update([&](Summary& summary) {
      ++summary.posts.acknowledged;
      if (was_kept) ++summary.posts.resent;
      // It was refused when it was resent, and has passed when posted anew.
      if (was_kept && !page.kept_as && summary.posts.kept > 0) --summary.posts.kept;
    });
    co_return Fate::acknowledged;
  }

  // A kept page goes by its old key even if the user has mended it.
  static Fingerprint key_of(const QueuedPage& page) {
    return page.kept_as ? *page.kept_as : fingerprint({page.text});
  }

  Fate refuse(const QueuedPage& page, std::string_view cause) {
    // Old refusals say nothing about this run, and must not keep it from the pages after them.
    const bool is_news = !kept_.contains(key_of(page));
    if (keep(page) == Fate::unsent) return Fate::unsent;
    const std::string_view id = id_of_page(page.text);
    if (is_in_order_) page.tally->held_by = id;
    const std::string source = source_of_page(page.text);
    ledger_.report({source.empty() ? poster_.receiver().name() : source, std::nullopt,
                    fmt::format("page {} was refused ({}); it is kept{} in {} for the next run", id,
                                cause, is_in_order_ ? ", with the pages after it," : "",
                                kept_.directory().native())});
    ledger_.count_errors(1);
    if (is_news && ++refusals_in_a_row_ >= max_refusals_in_a_row) {
      stop(
          fmt::format("it refused {} pages in a row, the last with {}; check that it takes pages "
                      "of this form and size",
                      max_refusals_in_a_row, cause));
    }
    return Fate::kept;
  }

  Fate keep(const QueuedPage& page) {
    const Fingerprint key = key_of(page);
    const bool is_new = !kept_.contains(key);
    if (is_new && kept_.is_full()) {
      stop(
          fmt::format("{} has no room for more refused pages; put right what the receiver objects "
                      "to, or delete them, and run again",
                      kept_.directory().native()));
      return Fate::unsent;
    }
    kept_.keep(key, page.text);
    // One that is posted anew was counted when it was resent.
    if (is_new || page.kept_as) ledger_.update([](Summary& summary) { ++summary.posts.kept; });
    return Fate::kept;
  }

  void stop(std::string_view cause, bool is_outage = false) {
    ledger_.stop(fmt::format("cannot deliver to {}: {}", poster_.receiver().name(), cause),
                 is_outage);
    give_up();
  }

  void give_up() {
    has_given_up_ = true;
    queue_.close();
    poster_.cancel();
    timer_.cancel();
  }

  io::Async<> watch_for_stop() {
    while (!has_given_up_ && !is_stopping()) co_await sleep(stop_check_interval);
    queue_.close();
    poster_.wind_down();
    if (!has_given_up_) co_await sleep(stop_grace);
    give_up();
  }

  io::Async<> sleep(std::chrono::milliseconds delay) {
    boost::system::error_code woken;
    timer_.expires_after(delay);
    co_await timer_.async_wait(asio::redirect_error(asio::use_awaitable, woken));
  }

  Ledger& ledger_;
  const std::atomic<bool>* stopping_;
  bool is_in_order_;
  io::EventLoop loop_{1};
  asio::steady_timer timer_{loop_};
  Poster poster_;
  KeptPages kept_;
  PageQueue queue_;
  std::size_t max_senders_;
  std::size_t senders_ = 0;
  std::size_t refusals_in_a_row_ = 0;
  bool has_given_up_ = false;
  std::thread thread_;
};

}  // namespace

std::unique_ptr<Endpoint> open_endpoint(EndpointSettings settings,
                                        const io::Environment& environment, Ledger& ledger) {
  const io::http::Settings http = http_for(settings);
  return std::make_unique<HttpEndpoint>(std::move(settings), http, environment, ledger);
}

}  // namespace sluice::engine

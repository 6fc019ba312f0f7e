#include "engine/request/request.h"

#include <fcntl.h>
#include <unistd.h>

#include <charconv>

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/core.h>

#include "engine/request/plan.h"
#include "io/azure/replies.h"

namespace sluice::engine {
namespace {

namespace azure = io::azure;
namespace http = io::http;
using io::Failure;
using io::StoreError;

constexpr std::size_t first_piece_bytes = 16 << 10;
constexpr std::size_t piece_bytes = 256 << 10;

std::optional<std::uint64_t> leading_number(std::string_view text) {
  std::uint64_t number = 0;
  const auto result = std::from_chars(text.data(), text.data() + text.size(), number);
  return result.ec == std::errc() ? std::optional(number) : std::nullopt;
}

// Where in the file a reply's body starts.
std::optional<std::uint64_t> first_byte(const http::Response& response) {
  if (response.status == 200) return 0;
  const std::string_view range = response.header("Content-Range");
  return range.starts_with("bytes ") ? leading_number(range.substr(6)) : std::nullopt;
}

// The user's call. Each byte of its reply is passed on once, however many attempts that takes.
class UserCall final : public azure::Session::Call, private http::BodySink {
 public:
  UserCall(azure::Session& session, const azure::StorageRequest& asked, const ReplyHooks& hooks)
      : Call(session, Role::query, asked), hooks_(hooks), is_safe_(is_safe_to_repeat(asked)) {}

  io::Async<http::Request> prepare() override {
    if (rest_) {
      std::erase_if(request.headers, [](const auto& header) {
        const auto is = [&](const char* name) { return boost::iequals(header.first, name); };
        return is("Range") || is("x-ms-range") || is("If-Match");
      });
      request.headers.emplace_back("If-Match", io::azure::quote_etag(rest_->etag));
      request.headers.emplace_back("Range",
                                   fmt::format("bytes={}-{}", rest_->next, rest_->end - 1));
    } else {
      held_ = 0;
    }
    return Call::prepare();
  }

  http::BodySink* sink() override { return request.method == "HEAD" ? nullptr : this; }
  std::uint64_t progress() const override { return rest_ ? rest_->next : 0; }
  bool may_repeat() const override { return is_safe_ && (rest_ || !has_begun_); }

  bool should_retry(const http::Response& response) override {
    return !leaves_doubt(response) && Call::should_retry(response);
  }

  // A throttled call was not carried out. One that failed on the way may have been.
  bool leaves_doubt(const http::Response& response) const {
    return !is_safe_ && http::is_transient(response.status) &&
           !http::is_throttling(response.status);
  }

  bool has_begun() const { return has_begun_; }
  bool is_safe() const { return is_safe_; }

  void finish(const http::Response& last) {
    if (!rest_) head_ = last;
    if (!last.ok()) held_ = 0;
    if (last.ok() || !rest_) pass_on();
  }

 private:
  // What is still to come of one version of a file.
  struct Rest {
    std::string etag;
    std::uint64_t next;
    std::uint64_t end;
  };

  void begin(const http::Response& response) override {
    const std::string etag = azure::unquote_etag(response.header("ETag"));
    const auto first = first_byte(response);
    const auto length = leading_number(response.header("Content-Length"));
    if (rest_) {
      if (etag != rest_->etag || first != rest_->next || length != rest_->end - rest_->next)
        throw io::changed_file();
      return;
    }
    head_ = response;
    if (reads_file(request) && !etag.empty() && first && length > 0U)
      rest_ = Rest{etag, *first, *first + *length};
  }

  std::span<char> room() override {
    if (held_ == buffer_.size())
      buffer_.resize(held_ + std::clamp(held_, first_piece_bytes, piece_bytes));
    return std::span(buffer_).subspan(held_);
  }

  void filled(std::size_t count) override {
    held_ += count;
    if (rest_) rest_->next += count;
    if (held_ >= (rest_ || has_begun_ ? piece_bytes : hooks_.max_held_bytes)) pass_on();
  }

  void pass_on() {
    if (!std::exchange(has_begun_, true)) hooks_.on_head(head_);
    if (held_ > 0) hooks_.on_body({buffer_.data(), std::exchange(held_, 0)});
  }

  const ReplyHooks& hooks_;
  bool is_safe_;
  http::Response head_;
  std::optional<Rest> rest_;
  std::string buffer_;
  std::size_t held_ = 0;
  bool has_begun_ = false;
};

// The service wants the length first, and a retry wants the bytes again, so a pipe goes to disk.
io::File spool(const io::File& stream, const std::string& directory) {
  io::File copy = io::File::temporary(directory.empty() ? std::filesystem::temp_directory_path()
                                                        : std::filesystem::path(directory));
  std::string buffer(piece_bytes, '\0');
  for (auto count = stream.read_some(buffer); count != 0U; count = stream.read_some(buffer))
    copy.write(std::string_view(buffer).substr(0, count.value_or(0)));
  return copy;
}

io::File open_body(const Options& options) {
  const RequestSettings& settings = options.request;
  try {
    if (settings.data_file == "-" || settings.data == "-")
      return spool(io::File::duplicate(STDIN_FILENO, "standard input"), options.temp_directory);
    if (settings.data_file.empty()) return {};
    io::File file(settings.data_file, O_RDONLY);
    if (S_ISREG(file.status().st_mode)) return file;
    return spool(file, options.temp_directory);
  } catch (const std::system_error& error) {
    throw io::UsageError(fmt::format("--data-file: {}", error.what()));
  }
}

constexpr std::string_view doubt =
    "the call may have taken effect and is not safe to repeat, so look before you send it again";
constexpr std::string_view cut_short = "what was printed is not the whole reply";

std::string describe(const http::Response& response) {
  const auto [code, message] = azure::parse_error(response);
  std::string text = fmt::format("{}{}{}{}{}", response.status, code.empty() ? "" : " ", code,
                                 message.empty() ? "" : ": ", message);
  if (text.ends_with('.')) text.pop_back();
  return text;
}

// The loop ends only once a renewal of the token has, so that is cancelled first.
io::Async<> perform_and_close(azure::Session& session, const azure::StorageRequest& request,
                              const ReplyHooks& hooks, std::exception_ptr& failure) {
  try {
    co_await perform_request(session, request, hooks);
  } catch (...) {
    failure = std::current_exception();
  }
  session.client().cancel();
}

}  // namespace

io::Async<> perform_request(azure::Session& session, const azure::StorageRequest& request,
                            const ReplyHooks& hooks) {
  UserCall call(session, request, hooks);
  http::Response response;
  try {
    response = co_await session.client().perform(call);
  } catch (const StoreError& error) {
    // Failure::whole_run is a failed sign-in, or a host that was never reached.
    const bool is_in_doubt = !call.is_safe() && error.failure() == Failure::this_path;
    if (!is_in_doubt && !call.has_begun()) throw;
    throw StoreError(error.failure(),
                     fmt::format("{}; {}", error.what(), is_in_doubt ? doubt : cut_short));
  }
  const bool had_begun = call.has_begun();
  call.finish(response);
  if (response.ok()) co_return;

  std::string text = "the service answered " + describe(response);
  const auto cure = azure::find_cure(response, operation_of(request), session.account());
  if (cure) text += "; " + cure->advice;
  if (call.leaves_doubt(response)) text.append("; ").append(doubt);
  if (had_begun) text.append("; ").append(cut_short);
  const Failure failure = azure::says_container_is_missing(response) ? Failure::whole_run
                          : cure                                     ? cure->failure
                          : response.status == 404                   ? Failure::missing
                                                                     : Failure::this_path;
  throw StoreError(failure, io::redact(std::move(text)));
}

void send_request(const Options& options, const io::Environment& environment,
                  const ReplyHooks& hooks) {
  RequestPlan plan = plan_request(options, environment);
  const io::File body = open_body(options);
  if (body.is_open()) {
    plan.request.body = io::Content(body);
  } else if (options.request.data) {
    plan.request.body = io::Content(*options.request.data);
  }

  io::EventLoop loop;
  azure::Session session(loop, std::move(plan.account), options.access, environment);
  std::exception_ptr failure;
  io::spawn(loop, perform_and_close(session, plan.request, hooks, failure));
  loop.run();
  if (failure) std::rethrow_exception(failure);
}

}  // namespace sluice::engine

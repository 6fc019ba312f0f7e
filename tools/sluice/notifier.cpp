#include "tools/sluice/notifier.h"

#include <ctime>
#include <utility>

#include <fmt/core.h>

#include "engine/monitor/outcome.h"
#include "engine/select/times.h"
#include "io/error.h"
#include "parse/json_text.h"
#include "tools/sluice/wording.h"

namespace sluice::cli {
namespace {

namespace outcomes = engine::outcomes;

constexpr std::chrono::minutes between_notices_of_problems{15};

// Chat services read <...> as a link or a mention, which a file's name must not become.
std::string for_chat(std::string_view text) {
  std::string escaped;
  for (const char byte : text) {
    escaped += byte == '<'   ? "&lt;"
               : byte == '>' ? "&gt;"
               : byte == '&' ? "&amp;"
                             : std::string(1, byte);
  }
  return escaped;
}

}  // namespace

Notifier::Notifier(const engine::Options& options, const io::Environment& environment,
                   Console& console)
    : options_(options), console_(console), hook_(engine::Hook::of(options, environment)) {
  if (options.is_dry_run) hook_.reset();
}

void Notifier::hear(const engine::Event& event, const engine::Job& job) {
  if (event.kind == engine::Event::Kind::recovered) is_in_outage_ = false;
  if (!hook_) return;
  const engine::Summary summary = job.so_far();
  const auto now = std::chrono::steady_clock::now();
  if (event.kind == engine::Event::Kind::outage && !std::exchange(is_in_outage_, true)) {
    send(outcomes::outage, event.text, &summary);
  } else if (event.kind == engine::Event::Kind::polled && summary.problems() > problems_told_ &&
             now >= quiet_until_) {
    problems_told_ = summary.problems();
    quiet_until_ = now + between_notices_of_problems;
    send(outcomes::running,
         fmt::format("It has met {} so far, and goes on. {}", counted(problems_told_, "problem"),
                     event.text),
         &summary);
  }
}

void Notifier::end(const engine::Summary& summary) {
  if (!hook_ || (summary.all_delivered() && options_.monitoring.notifies_only_failure)) return;
  send(engine::outcome_of(summary), in_one_line(summary, options_), &summary);
}

void Notifier::fail(const std::exception& error) {
  if (hook_) send(outcomes::failed, error.what(), nullptr);
}

void Notifier::send(std::string_view outcome, const std::string& message,
                    const engine::Summary* summary) {
  const std::string source = name_of_source(options_);
  const std::string text =
      fmt::format("Sluice, {}: {}. {}", options_.job_name.empty() ? source : options_.job_name,
                  outcome, message);
  const std::vector<std::pair<std::string_view, std::string>> members{
      {"job", engine::json_text_or_null(options_.job_name)},
      {"source", engine::json_text_or_null(source)},
      {"time", parse::json_string(engine::utc_text(std::time(nullptr)))},
      {"outcome", parse::json_string(outcome)},
      {"message", engine::json_text_or_null(message)},
      {"text", parse::json_string(for_chat(printable(io::redact(text))))},
      {"summary", summary ? engine::to_json(engine::abridged(*summary)) : "null"}};
  // They arrive in order.
  if (sending_.valid()) sending_.wait();
  sending_ = std::async(std::launch::async, [this, body = parse::json_object(members)] {
    if (const auto cause = hook_->post(body))
      console_.tell({"warning", "notify_failed", "could not notify: " + *cause});
  });
}

}  // namespace sluice::cli

#include "engine/lookup/answers.h"

#include <fmt/core.h>

namespace sluice::engine::lookup {
namespace {

using Clock = std::chrono::steady_clock;
using State = Answer::State;

constexpr int max_versions_tried = 3;

}  // namespace

io::StoreError Context::result_too_large() const {
  return {io::Failure::this_path,
          fmt::format("the result passes the limit of {} KiB for one lookup; raise --memory to 32 "
                      "times the largest, or ask for less",
                      max_result_bytes() >> 10)};
}

Answers::Answers(Context& context, Resolver& resolver, std::size_t cache_bytes,
                 std::function<void()> on_settled)
    : context_(context),
      resolver_(resolver),
      cache_bytes_(cache_bytes),
      on_settled_(std::move(on_settled)),
      settled_(context.loop),
      lookups_(context.loop) {}

std::shared_ptr<Answer> Answers::borrow(const Question& question, std::uint64_t number) {
  const bool is_change = resolver_.changes_things();
  key_ = question.glob;
  for (const std::string& value : question.values) {
    if (!is_change) fmt::format_to(std::back_inserter(key_), "\n{}:{}", value.size(), value);
  }
  std::shared_ptr<Answer> earlier;
  if (const auto found = by_key_.find(key_); found != by_key_.end()) {
    Answer& known = *found->second;
    if (!is_change && Clock::now() < known.expires) {
      if (known.users++ == 0) {
        unused_.erase(known.place);
        unused_bytes_ -= known.bytes();
        known.hold.set(known.bytes());
      }
      ++reused_;
      return found->second;
    }
    if (is_change) earlier = found->second;
    forget(known);
  }

  auto answer = std::make_shared<Answer>(context_.room);
  answer->key = key_;
  answer->ticket.number = number;
  answer->users = 1;
  by_key_.emplace(answer->key, answer);
  ++running_;
  lookups_.start(seek(question, answer, std::move(earlier)));
  return answer;
}

void Answers::give_back(Answer& answer) {
  if (--answer.users > 0) return;
  answer.hold.set(0);
  const auto found = by_key_.find(answer.key);
  if (found == by_key_.end() || found->second.get() != &answer) return;
  // A failure may pass, so a later record tries again.
  const bool is_kept = (answer.state == State::found || answer.state == State::missing) &&
                       !resolver_.changes_things() && answer.bytes() <= cache_bytes_;
  if (!is_kept) {
    by_key_.erase(found);
    return;
  }
  answer.place = unused_.insert(unused_.end(), &answer);
  unused_bytes_ += answer.bytes();
  while (unused_bytes_ > cache_bytes_) forget(*unused_.front());
}

void Answers::forget(Answer& answer) {
  if (answer.users == 0) {
    unused_.erase(answer.place);
    unused_bytes_ -= answer.bytes();
  }
  by_key_.erase(by_key_.find(answer.key));
}

io::Async<> Answers::seek(Question question, std::shared_ptr<Answer> answer,
                          std::shared_ptr<Answer> earlier) {
  while (earlier && earlier->state == State::pending) co_await settled_.wait();
  try {
    if (context_.ledger.stopping()) throw io::Cancelled();
    answer->text = co_await ask_until_at_rest(question, answer->ticket);
    if (answer->text.size() > context_.max_result_bytes()) throw context_.result_too_large();
    answer->state = State::found;
  } catch (const io::StoreError& error) {
    settle(question, *answer, error);
  } catch (const io::UsageError& error) {
    // Such as a glob that this record's values make too long.
    settle(question, *answer, {io::Failure::this_path, error.what()});
  } catch (const std::invalid_argument& error) {
    settle(question, *answer, {io::Failure::this_path, error.what()});
  } catch (const std::exception& error) {
    // After a stop this is Cancelled, and the first reason stands.
    context_.ledger.stop(error);
    answer->state = State::abandoned;
  }
  if (answer->users > 0) answer->hold.set(answer->bytes());
  answer->expires = Clock::now() + context_.options.lookup.cache_time;
  --running_;
  settled_.notify();
  on_settled_();
}

io::Async<std::string> Answers::ask_until_at_rest(const Question& question, Room::Ticket& ticket) {
  for (int versions = 1;; ++versions) {
    try {
      ticket.first_file = 0;
      co_return co_await resolver_.answer(question, ticket);
    } catch (const io::StoreError& error) {
      if (error.failure() != io::Failure::changed || versions == max_versions_tried ||
          resolver_.changes_things()) {
        throw;
      }
    }
  }
}

void Answers::settle(const Question& question, Answer& answer, const io::StoreError& error) {
  answer.text = io::redact(error.what());
  answer.state = error.failure() == io::Failure::missing ? State::missing : State::failed;
  if (error.failure() == io::Failure::whole_run) {
    context_.ledger.stop(error);
    answer.state = State::abandoned;
  } else if (answer.state == State::missing && question.has_encoded_value) {
    // The file may well be there, so null would be a wrong answer.
    answer.state = State::failed;
    answer.text +=
        "; {{x}} percent-encodes a value's / \\ and %, so write {{{x}}} to use it as it is";
  }
}

}  // namespace sluice::engine::lookup

#pragma once

#include <chrono>
#include <list>
#include <unordered_map>

#include "engine/lookup/resolver.h"

namespace sluice::engine::lookup {

// One lookup, which any number of records may wait for.
struct Answer {
  enum class State { pending, found, missing, failed, abandoned };

  explicit Answer(Room& room) : hold(room) {}

  State state = State::pending;
  std::string text;  // The result as JSON, or else why there is none.

  // The rest is for Answers.
  std::size_t bytes() const { return 2 * sizeof(Answer) + resident_bytes(text) + key.capacity(); }

  std::string key;
  Room::Ticket ticket;
  Room::Hold hold;  // While it has users.
  std::size_t users = 0;
  std::chrono::steady_clock::time_point expires = std::chrono::steady_clock::time_point::max();
  std::list<Answer*>::iterator place;  // Among the unused, while it has none.
};

// Starts each lookup once, and keeps the answers that were last used as far as memory allows.
class Answers {
 public:
  // `on_settled` is called whenever a lookup has ended.
  Answers(Context& context, Resolver& resolver, std::size_t cache_bytes,
          std::function<void()> on_settled);

  // Whether another lookup may start.
  bool has_room() const { return running_ < context_.budget.open_files; }

  // For the record with this number. Give it back once that has been written.
  std::shared_ptr<Answer> borrow(const Question& question, std::uint64_t number);
  void give_back(Answer& answer);

  // The answers that were borrowed without a lookup.
  std::uint64_t reused() const { return reused_; }

  io::Async<> join() { return lookups_.join(); }

 private:
  io::Async<> seek(Question question, std::shared_ptr<Answer> answer,
                   std::shared_ptr<Answer> earlier);
  io::Async<std::string> ask_until_at_rest(const Question& question, Room::Ticket& ticket);
  void settle(const Question& question, Answer& answer, const io::StoreError& error);
  void forget(Answer& answer);

  Context& context_;
  Resolver& resolver_;
  std::size_t cache_bytes_;
  std::function<void()> on_settled_;
  std::unordered_map<std::string_view, std::shared_ptr<Answer>> by_key_;
  std::list<Answer*> unused_;  // The longest unused first.
  std::size_t unused_bytes_ = 0;
  std::string key_;
  std::size_t running_ = 0;
  std::uint64_t reused_ = 0;
  io::Signal settled_;
  io::Tasks lookups_;
};

}  // namespace sluice::engine::lookup

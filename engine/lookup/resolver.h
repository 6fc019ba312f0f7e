#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/job.h"
#include "engine/ledger.h"
#include "engine/lookup/room.h"
#include "engine/plan.h"

namespace sluice::engine::lookup {

// What the parts of a run share.
struct Context {
  io::EventLoop& loop;
  const Options& options;
  const Plan& plan;
  const io::Environment& environment;
  const JobHooks& hooks;
  Ledger& ledger;
  pipeline::Budget budget;
  parse::templates::RunFacts run;
  Room room;
  std::atomic<std::uint64_t> bytes_read = 0;  // Of the files that are looked up.

  // As JSON.
  std::size_t max_result_bytes() const { return options.memory_bytes / 32; }
  io::StoreError result_too_large() const;
};

// From this capacity on a text has pages of its own, and those that are not used cost nothing.
inline constexpr std::size_t large_text_bytes = 1 << 20;

inline std::size_t resident_bytes(const std::string& text) {
  return text.capacity() < large_text_bytes ? text.capacity() : text.size();
}

// What one record asks for.
struct Question {
  std::string glob;                 // Below the fixed part of the template.
  std::vector<std::string> values;  // Of a call's query, headers and body.
  bool has_encoded_value = false;   // A slash or a percent sign in a value was not left as it is.
};

// One kind of lookup. It belongs to the event loop's thread.
class Resolver {
 public:
  virtual ~Resolver() = default;

  // Throws TemplateError and StoreError.
  virtual void ask(const parse::templates::Scope& scope, Question& question) const = 0;

  // The result as JSON. Throws Cancelled and StoreError, which is Failure::missing if the target
  // does not exist.
  virtual io::Async<std::string> answer(const Question& question, Room::Ticket& ticket) = 0;

  // If so, no answer is used twice, and those to one path are sought in the order of the input.
  virtual bool changes_things() const { return false; }

  // After the last answer: adds to the summary.
  virtual void finish() {}
  virtual void cancel() = 0;
};

// These use no network, and throw UsageError.
std::unique_ptr<Resolver> resolve_records(Context& context);
std::unique_ptr<Resolver> resolve_files(Context& context);
std::unique_ptr<Resolver> resolve_properties(Context& context);
std::unique_ptr<Resolver> resolve_listings(Context& context);
std::unique_ptr<Resolver> resolve_calls(Context& context);

}  // namespace sluice::engine::lookup

#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace sluice::io {

// The command or its environment is wrong, and nothing has been done.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

inline void refuse_if(bool is_wrong, std::string_view message) {
  if (is_wrong) throw UsageError(std::string(message));
}

// Unwinds work that is no longer wanted.
class Cancelled : public std::runtime_error {
 public:
  Cancelled() : std::runtime_error("cancelled") {}
};

// The many ways a store can refuse, reduced to what a caller can do about it.
enum class Failure {
  missing,    // The path does not exist.
  changed,    // The file is no longer the version that was listed.
  this_path,  // This file or directory cannot be read; others may be.
  whole_run,  // Nothing more can be read: no such container, no sign-in, no network.
};

// The message says what happened and what to try. It holds neither the path nor any secret.
class StoreError : public std::runtime_error {
 public:
  StoreError(Failure failure, const std::string& message, bool is_passing = false)
      : std::runtime_error(message), failure_(failure), is_passing_(is_passing) {}

  Failure failure() const { return failure_; }
  // The service did not answer, or stayed busy or failing. Waiting may be all that it takes.
  bool is_passing() const { return is_passing_; }

 private:
  Failure failure_;
  bool is_passing_;
};

inline StoreError changed_file() {
  return {Failure::changed,
          "the file changed while it was being read; run again once it is at rest"};
}

inline StoreError replaced_file() {
  return {Failure::changed,
          "the file has changed since it was listed, so it stays; run again for the new version"};
}

// Hides SAS signatures and account keys in text that a user typed.
std::string redact(std::string text);

}  // namespace sluice::io

#pragma once

#include "tools/sluice/job_file/writing.h"

// Questions go to standard error, and each answer is a line of standard input. When that ends,
// these throw InputEnded.
namespace sluice::cli {

class InputEnded : public io::UsageError {
 public:
  InputEnded() : UsageError("the answers ended before the questions; nothing was written") {}
};

bool confirm(std::string_view question, bool usual);

// A job that passes `check`.
job_file::JobDraft interview(const std::string& file, const Flags& flags);

}  // namespace sluice::cli

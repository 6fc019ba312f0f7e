#pragma once

#include <cstddef>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

namespace sluice::parse::templates {

// What is wrong and what to try. Template and Condition turn it into their own errors.
class Fault : public std::runtime_error {
 public:
  static constexpr std::size_t nowhere = std::string_view::npos;

  explicit Fault(const std::string& cause, std::size_t offset = nowhere)
      : std::runtime_error(cause), offset_(offset) {}

  // The nearest caller that knows the place gives it.
  void locate(std::size_t offset) {
    if (offset_ == nowhere) offset_ = offset;
  }

  // The cause, after its place in `source`.
  std::string message(std::string_view source) const;

 private:
  std::size_t offset_;
};

// Of blocks, parentheses and calls, which are all handled by recursion.
inline constexpr std::size_t max_depth = 32;

// The start of `text` in quotes, fit for a message of one line.
std::string excerpt(std::string_view text);

// "did you mean NAME?" if one of `names` is close to `word`, and else `otherwise`.
std::string suggest(std::string_view word, std::span<const std::string_view> names,
                    std::string_view otherwise);

}  // namespace sluice::parse::templates

#include "parse/fields/member_splitter.h"

#include <algorithm>

#include "parse/json_text.h"
#include "parse/values/text.h"

namespace sluice::parse::fields {
namespace {

constexpr std::size_t entry_bytes = 128;  // A node of a map, and a string's own overhead.

}  // namespace

// A key starts with a brace or a comma, and never with a zero byte.
MemberSplitter::MemberSplitter() : start_(std::make_unique<Step>(Step{{}, 1, 1, 0, "", nullptr})) {
  start_->next = start_.get();
}

MemberSplitter::MemberSplitter(std::span<const std::string> names) : MemberSplitter() {
  for (const std::string& name : names) number_of(name);
}

const MemberSplitter::Step* MemberSplitter::learn(const char* at, const Step& previous) {
  const char* const key = after_space(at + 1);
  if (*key == '}') return nullptr;
  const char* const key_end = after_string(key);
  const std::string_view spelling(at, after_space(key_end) + 1);

  auto known = by_spelling_.find(spelling);
  if (known == by_spelling_.end()) {
    std::string scratch;
    const std::string& kept = spellings_.emplace_back(spelling);
    const auto bytes = static_cast<std::uint32_t>(kept.size());
    const Step step{load_inline(at), std::min<std::uint32_t>(bytes, sizeof(InlineBytes)),
                    bytes,           number_of(values::text_of({key, key_end}, scratch)),
                    kept.data(),     start_.get()};
    known = by_spelling_.emplace(kept, step).first;
    retained_bytes_ += entry_bytes + kept.size();
  }
  previous.next = &known->second;
  return previous.next;
}

std::uint32_t MemberSplitter::number_of(std::string_view name) {
  if (const auto known = numbers_.find(name); known != numbers_.end()) return known->second;
  const auto number = static_cast<std::uint32_t>(names_.size());
  numbers_.emplace(names_.emplace_back(name), number);
  retained_bytes_ += entry_bytes + name.size();
  return number;
}

std::string member_prefix(std::string_view name) {
  return ',' + json_string(name) + ':';
}

}  // namespace sluice::parse::fields

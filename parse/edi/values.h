#pragma once

#include <bit>
#include <optional>
#include <string>
#include <string_view>

#include "parse/edi/syntax.h"
#include "parse/padded_buffer.h"
#include "parse/values/text.h"

namespace sluice::parse::edi {

struct Value {
  std::string_view text;  // The inside of a JSON string, followed by `padding`.
  Role end;
};

// Reads the values of one segment, from its tag on. The segment must have its terminator, and not
// start with it. A copy goes on from the same place.
class Values {
 public:
  Values(const char* segment, const Syntax& syntax, PaddedBuffer& scratch)
      : syntax_(&syntax), scratch_(&scratch) {
    start_at(segment);
  }

  // Lasts until the next call. A separator that ends less than `weakest` does is taken as text.
  [[gnu::always_inline]] Value next(Role weakest = Role::component) {
    if (marks_ != 0) [[likely]] {
      const char* const stop = block_ + std::countr_zero(marks_);
      const Role role = syntax_->role_of(*stop);
      // Spaces at the end of a line may be padding.
      const bool may_be_padded = role == Role::terminator && stop[-1] == ' ';
      if (role >= weakest && !may_be_padded) [[likely]] {
        marks_ &= marks_ - 1;
        return {{std::exchange(from_, stop + 1), stop}, role};
      }
    }
    const auto [after, role] = rewrite(from_, *syntax_, weakest, *scratch_);
    if (role != Role::terminator) start_at(after);
    from_ = after;
    return {scratch_->view(), role};
  }

  // Just past the separator that ended the last value.
  const char* position() const { return from_; }

  // Goes to where a value starts.
  void start_at(const char* text) {
    from_ = block_ = text;
    marks_ = syntax_->mark_value_stops(text);
  }

 private:
  // Takes no pointer to the object, which can therefore stay in registers.
  static std::pair<const char*, Role> rewrite(const char* from, const Syntax& syntax, Role weakest,
                                              PaddedBuffer& scratch);

  const Syntax* syntax_;
  PaddedBuffer* scratch_;
  const char* from_ = nullptr;
  const char* block_ = nullptr;
  std::uint64_t marks_ = 0;
};

using values::without_spaces;

// An element, or one of its components, without the spaces around it; empty if there is none. Both
// count from 1, and element 0 is the tag.
std::string element_of(Values values, std::size_t element, std::size_t component = 0);

std::optional<std::uint64_t> number_in(std::string_view text);

}  // namespace sluice::parse::edi

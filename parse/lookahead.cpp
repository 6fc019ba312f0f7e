#include "parse/lookahead.h"

#include <algorithm>

#include "parse/fiber.h"

namespace sluice::parse {
namespace {

constexpr std::size_t refill_bytes = 64 << 10;

}  // namespace

std::optional<std::string_view> Lookahead::peek(std::size_t minimum) {
  if (buffered().size() < minimum && !ended_) {
    buffer_.erase_front(position_);
    position_ = 0;
    buffer_.reserve(std::max(minimum, refill_bytes));
    const std::size_t held = buffer_.size();
    const Pulled pulled = pull({buffer_.data() + held, buffer_.capacity() - held});
    buffer_.set_size(held + pulled.size);
    ended_ = pulled.ended;
    if (buffer_.size() < minimum && !ended_) return std::nullopt;
  }
  return buffered();
}

std::string_view Lookahead::need(std::size_t minimum) {
  while (true) {
    if (const auto available = peek(minimum)) return *available;
    Fiber::suspend();
  }
}

Pulled Lookahead::read(std::span<char> into) {
  const std::size_t copied = buffered().copy(into.data(), into.size());
  position_ += copied;
  if (!buffered().empty()) return {copied, false};

  buffer_ = {};
  position_ = 0;
  if (ended_ || copied == into.size()) return {copied, ended_};
  const Pulled pulled = pull(into.subspan(copied));
  ended_ = pulled.ended;
  return {copied + pulled.size, ended_};
}

Pulled Lookahead::pull(std::span<char> into) {
  if (error_) std::rethrow_exception(error_);
  try {
    const Pulled pulled = source_->read(into);
    pulled_ += pulled.size;
    return pulled;
  } catch (...) {
    error_ = std::current_exception();
    throw;
  }
}

std::size_t Lookahead::retained_bytes() const {
  return buffer_.capacity() + source_->retained_bytes();
}

}  // namespace sluice::parse

#include "parse/json/cursor.h"

#include <algorithm>
#include <bit>

#include <fmt/core.h>

#include "parse/format_error.h"
#include "parse/jsonl/grammar.h"

namespace sluice::parse::json {
namespace {

constexpr std::size_t first_stride_bytes = 256;
constexpr std::size_t max_stride_bytes = 128 << 10;
constexpr auto npos = std::string_view::npos;

constexpr bool is_space(char byte) {
  return byte == ' ' || byte == '\n' || byte == '\t' || byte == '\r';
}

// Nothing if the token may go on past `text`.
std::optional<std::size_t> token_length(std::string_view text) {
  if (!text.starts_with('"')) {
    const std::size_t end = text.find_first_of(",]} \n\t\r");
    return end == npos ? std::nullopt : std::optional(end);
  }
  for (std::size_t at = 1; at < text.size(); at += text[at] == '\\' ? 2 : 1) {
    if (text[at] == '"' || text[at] == '\n') return at + 1;
  }
  return std::nullopt;
}

}  // namespace

std::optional<char> Cursor::peek() {
  while (true) {
    const std::string_view text = input_->need(1);
    if (text.empty()) return std::nullopt;
    if (!is_space(text.front())) return text.front();
    advance({text.begin(), std::ranges::find_if_not(text, is_space)});
  }
}

bool Cursor::take(char wanted) {
  if (peek() != wanted) return false;
  advance({&wanted, 1});
  return true;
}

std::string_view Cursor::take_scalar() {
  peek();
  for (std::size_t bytes = first_stride_bytes;;
       bytes = std::min(2 * bytes, limits_.max_window_bytes)) {
    const std::string_view text = input_->need(bytes).substr(0, bytes);
    const auto length = token_length(text);
    if (length || text.size() < bytes) {
      const std::string_view token = text.substr(0, length.value_or(npos));
      require_value(position_, token);
      advance(token);
      return token;
    }
    if (bytes >= limits_.max_window_bytes) {
      throw FormatError(
          fmt::format("line {}, column {}: a value is longer than the limit of {} KiB; raise "
                      "--memory to eight times its length",
                      position_.line, position_.column, bytes >> 10));
    }
  }
}

bool Cursor::take_value(Values& values) {
  const Position start = position_;
  if (peek() != '{') {
    const std::string_view token = take_scalar();
    const auto end = static_cast<std::uint32_t>(token.size());
    if (end > limits_.max_record_bytes) refuse_long_record("shorten it");
    values.add(token, {}, {&end, 1}, start);
    return true;
  }
  const Scan found = scan(Scope::one_value, first_stride_bytes);
  if (ends_.empty()) return false;
  values.add(found.text, blocks_, ends_, start);
  advance(found.text.substr(0, ends_.back()));
  return true;
}

bool Cursor::take_elements(Values& values, std::size_t bytes) {
  stride_bytes_ = std::clamp(2 * stride_bytes_, first_stride_bytes, max_stride_bytes);
  const Scan found = scan(Scope::elements, std::min(stride_bytes_, bytes));
  if (ends_.empty()) refuse_long_record("name an array inside it with --resource-path");
  values.add(found.text, blocks_, ends_, position_);
  advance(found.text.substr(0, ends_.back() + (found.is_closed ? 0 : 1)));
  if (found.is_closed) stride_bytes_ = 0;
  return found.is_closed;
}

void Cursor::refuse_long_record(std::string_view advice) const {
  throw FormatError(
      fmt::format("line {}: the record that starts here is longer than the limit of {} KiB; {}, or "
                  "raise --memory to 64 times the longest record",
                  position_.line, limits_.max_record_bytes >> 10, advice));
}

void Cursor::advance(std::string_view text) {
  position_ = position_.after(text);
  input_->skip(text.size());
}

// Looks further and further until a value ends. Leaves `ends_` empty if none does within the limit.
Cursor::Scan Cursor::scan(Scope scope, std::size_t bytes) {
  const std::size_t most = limits_.max_record_bytes + 1;
  for (bytes = std::min(bytes, most);; bytes = std::min(2 * bytes, most)) {
    const std::string_view text = input_->need(bytes).substr(0, bytes);
    blocks_.resize((text.size() + Block::bytes - 1) / Block::bytes);
    find_structure(text, blocks_, kernel_);
    const bool is_closed = find_ends(scope);
    if (!ends_.empty()) return {text, is_closed};
    if (text.size() == bytes && bytes < most) continue;

    // A value that seems endless usually has a fault, such as a quote that is not escaped.
    constexpr std::size_t cut_token_bytes = 16;
    const auto fault = jsonl::find_syntax_fault(text);
    if (fault && fault->offset + (text.size() == bytes ? cut_token_bytes : 0) < text.size()) {
      fail_at(position_.after(text.substr(0, fault->offset)), fault->what);
    }
    if (text.size() == bytes) return {text};
    fail_at(position_.after(text), "the file ends before the value does, so it may be cut short");
  }
}

// Returns whether the scope's closing bracket was reached.
bool Cursor::find_ends(Scope scope) {
  ends_.clear();
  std::size_t depth = 0;
  for (std::size_t index = 0; index < blocks_.size(); ++index) {
    const Block& block = blocks_[index];
    std::uint64_t brackets = block.opens | block.closes;
    std::uint64_t commas = block.commas;
    const auto add_end = [&](std::uint64_t bits, std::size_t past) {
      ends_.push_back(
          static_cast<std::uint32_t>(index * Block::bytes + std::countr_zero(bits) + past));
    };
    while (true) {
      const std::uint64_t bracket = brackets & -brackets;
      for (std::uint64_t own = depth == 0 ? commas & (bracket - 1) : 0; own != 0; own &= own - 1) {
        add_end(own, 0);
      }
      if (bracket == 0) break;
      commas &= ~(bracket - 1);
      brackets ^= bracket;
      if ((bracket & block.opens) != 0) {
        ++depth;
      } else if (depth-- == (scope == Scope::one_value ? 1 : 0)) {
        add_end(bracket, scope == Scope::one_value ? 1 : 0);
        return true;
      }
    }
  }
  return false;
}

}  // namespace sluice::parse::json

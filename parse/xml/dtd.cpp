#include "parse/xml/dtd.h"

#include <expat.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdlib>
#include <utility>

#include <fmt/core.h>

#include "parse/fiber.h"
#include "parse/format_error.h"

namespace sluice::parse::xml {
namespace {

constexpr std::size_t step_bytes = 64 << 10;

// Expat limits entities to the same, but not the defaults of attributes.
constexpr std::uint64_t free_expansion_bytes = 8 << 20;
constexpr std::uint64_t max_expansion = 100;

// Expat expands by recursion, here on a fiber's stack.
constexpr std::size_t max_nesting_entities = 2000;

// Unless a document is standalone, Expat drops an undeclared entity from an attribute without a
// word, since an external DTD might have declared it.
constexpr std::string_view standalone_line = "<?xml version=\"1.0\" standalone=\"yes\"?>\n";

// Holds one parser to a limit. Expat passes its allocator no context, so `current` is set before
// each call that may allocate.
struct Account {
  struct alignas(std::max_align_t) Block {
    Account* account;
    std::size_t size;
  };

  static void* resize(void* bytes, std::size_t size) {
    Block* const old = bytes == nullptr ? nullptr : static_cast<Block*>(bytes) - 1;
    Account& account = old == nullptr ? *current : *old->account;
    const std::size_t others = account.used - (old == nullptr ? 0 : old->size);
    if (size > account.limit - others) return nullptr;
    auto* const block = static_cast<Block*>(std::realloc(old, sizeof(Block) + size));
    if (block == nullptr) return nullptr;
    *block = {&account, size};
    account.used = others + size;
    return block + 1;
  }

  static void release(void* bytes) {
    if (bytes == nullptr) return;
    Block* const block = static_cast<Block*>(bytes) - 1;
    block->account->used -= block->size;
    std::free(block);
  }

  static inline thread_local Account* current = nullptr;

  std::size_t limit;
  std::size_t used = 0;
};

class Expander final : public ByteSource {
 public:
  Expander(std::string_view head, std::unique_ptr<Lookahead> rest, const Position& start,
           std::string part, const ReadLimits& limits)
      : head_(std::string(standalone_line).append(head)),
        rest_(std::move(rest)),
        start_(start),
        part_(std::move(part)),
        account_{std::max(limits.max_window_bytes, 8 * step_bytes)} {
    const XML_Memory_Handling_Suite memory{
        [](std::size_t size) { return Account::resize(nullptr, size); }, Account::resize,
        Account::release};
    Account::current = &account_;
    parser_.reset(XML_ParserCreate_MM("UTF-8", &memory, nullptr));
    if (!parser_) throw std::bad_alloc();
    XML_Parser parser = parser_.get();
    XML_SetUserData(parser, this);
    XML_SetParamEntityParsing(parser, XML_PARAM_ENTITY_PARSING_ALWAYS);
    XML_SetElementHandler(parser, handler<&Expander::on_start>, handler<&Expander::on_end>);
    XML_SetCharacterDataHandler(parser, handler<&Expander::on_text>);
    XML_SetEntityDeclHandler(parser, handler<&Expander::on_entity>);
    // A DTD is passed over, which Expat tells by a null context. Content may not be.
    XML_SetExternalEntityRefHandler(
        parser, [](XML_Parser, const char* context, const char*, const char*, const char*) -> int {
          return context == nullptr ? XML_STATUS_OK : XML_STATUS_ERROR;
        });
  }

  Pulled read(std::span<char> into) override {
    std::size_t size = 0;
    while (true) {
      const std::size_t copied = out_.copy(into.data() + size, into.size() - size, out_position_);
      size += copied;
      out_position_ += copied;
      if (out_position_ < out_.size()) return {size, false};
      written_ += out_.size();
      out_.clear();
      out_position_ = 0;
      if (has_ended_) return {size, true};
      Account::current = &account_;
      has_ended_ = parsing_.resume();
      if (!has_ended_ && out_.empty()) return {size, false};
      if (written_ > std::max(free_expansion_bytes, max_expansion * fed_))
        fail(XML_ERROR_AMPLIFICATION_LIMIT_BREACH);
    }
  }

  std::size_t retained_bytes() const override {
    return account_.used + head_.capacity() + out_.capacity() +
           (rest_ ? rest_->retained_bytes() : 0);
  }

 private:
  template <auto Method, class... Arguments>
  static void handler(void* self, Arguments... arguments) {
    (static_cast<Expander*>(self)->*Method)(arguments...);
  }

  // On the fiber, which waits when it is starved and when `out_` is full.
  void parse_all() {
    for (bool is_last = false; !is_last;) {
      std::string_view text = std::string_view(head_).substr(std::min(head_.size(), fed_));
      const bool is_past_head = text.empty() && rest_;
      if (is_past_head) text = rest_->need(1);
      text = text.substr(0, step_bytes);
      fed_ += text.size();
      is_last = text.empty();
      const XML_Status status =
          XML_Parse(parser_.get(), text.data(), static_cast<int>(text.size()), is_last ? 1 : 0);
      if (is_abandoned_) throw Fiber::Abandoned();
      if (status == XML_STATUS_ERROR) fail(XML_GetErrorCode(parser_.get()));
      if (is_past_head) rest_->skip(text.size());
      if (!out_.empty()) Fiber::suspend();
    }
  }

  void on_start(const char* name, const char** attributes) {
    if (const std::uint64_t line = lines_read(); line > lines_written_) {
      const std::size_t missing = std::min<std::uint64_t>(line - lines_written_, step_bytes);
      out_.append("<!--").append(missing, '\n').append("-->");
      lines_written_ += missing;
    }
    out_.append("<").append(name);
    for (; *attributes != nullptr; attributes += 2) {
      out_.append(" ").append(attributes[0]).append("=\"");
      write_escaped(attributes[1], "&<\"\t\n\r");
      out_ += '"';
    }
    out_ += '>';
    pause_if_full();
  }

  void on_end(const char* name) { out_.append("</").append(name).append(">"); }

  void on_text(const char* text, int size) {
    if (size == 1 && *text == '\n' && lines_written_ <= lines_read()) {
      out_ += '\n';
      ++lines_written_;
    } else {
      write_escaped({text, static_cast<std::size_t>(size)}, "&<>\n\r");
    }
    pause_if_full();
  }

  void on_entity(const char* /*name*/, int is_parameter, const char* value, int size,
                 const char* /*base*/, const char* /*system_id*/, const char* /*public_id*/,
                 const char* /*notation*/) {
    const std::string_view text(value, static_cast<std::size_t>(size));
    if (text.find(is_parameter != 0 ? '%' : '&') != std::string_view::npos &&
        ++nesting_entities_ > max_nesting_entities) {
      XML_StopParser(parser_.get(), XML_FALSE);
    }
  }

  void write_escaped(std::string_view text, std::string_view special) {
    for (const char byte : text) {
      if (byte > '>' || std::ranges::find(special, byte) == special.end()) {
        out_ += byte;
      } else {
        out_.append("&#").append(std::to_string(byte)).append(";");
      }
    }
  }

  // Expat's own way to pause loses text inside nested entities in some builds of 2.5.
  void pause_if_full() {
    if (out_.size() <= step_bytes || is_abandoned_) return;
    try {
      Fiber::suspend();
    } catch (const Fiber::Abandoned&) {
      // It is thrown again once Expat has returned.
      is_abandoned_ = true;
      XML_StopParser(parser_.get(), XML_FALSE);
    }
  }

  // Since the start of the DOCTYPE, which is on Expat's second line.
  std::uint64_t lines_read() const {
    return std::max<std::uint64_t>(XML_GetCurrentLineNumber(parser_.get()), 2) - 2;
  }

  static std::pair<std::string, std::string_view> explain(XML_Error error) {
    switch (error) {
      case XML_ERROR_EXTERNAL_ENTITY_HANDLING:
      case XML_ERROR_ATTRIBUTE_EXTERNAL_ENTITY_REF:
        return {"an external entity is used here, and those are never fetched",
                "put its content in the file"};
      case XML_ERROR_UNDEFINED_ENTITY:
      case XML_ERROR_ENTITY_DECLARED_IN_PE:
        return {
            "an entity used here is not declared in the DOCTYPE itself, and a DTD outside the "
            "file is never read",
            "declare it there, or write the character itself"};
      case XML_ERROR_AMPLIFICATION_LIMIT_BREACH:
        return {fmt::format("the DTD expands the file more than {} times", max_expansion),
                "check its entities"};
      case XML_ERROR_ABORTED:
        return {fmt::format("more than {} entities refer to others", max_nesting_entities),
                "have the file written with its entities expanded"};
      case XML_ERROR_NO_MEMORY:
        return {"the DTD, or what it expands to, does not fit in memory", "raise --memory"};
      case XML_ERROR_JUNK_AFTER_DOC_ELEMENT:
        return {"more follows the root element",
                "give each document that has a DTD a file of its own"};
      case XML_ERROR_NO_ELEMENTS:
      case XML_ERROR_UNCLOSED_TOKEN:
      case XML_ERROR_UNCLOSED_CDATA_SECTION:
      case XML_ERROR_PARTIAL_CHAR:
        return {"the text ends before the root element does", "check that the file is complete"};
      case XML_ERROR_INVALID_TOKEN:
        return {"XML does not allow this character here", "correct the file, or check --encoding"};
      default:
        return {XML_ErrorString(error), "correct the file"};
    }
  }

  [[noreturn]] void fail(XML_Error error) const {
    const Position position{
        start_.line + lines_read(),
        (lines_read() == 0 ? start_.column : 1) + XML_GetCurrentColumnNumber(parser_.get())};
    const auto [cause, cure] = explain(error);
    throw FormatError(message_at(position, part_, cause, cure));
  }

  std::string head_;
  std::unique_ptr<Lookahead> rest_;
  Position start_;
  std::string part_;
  Account account_;
  std::unique_ptr<XML_ParserStruct, decltype(&XML_ParserFree)> parser_{nullptr, XML_ParserFree};
  std::string out_;
  std::size_t out_position_ = 0;
  std::size_t fed_ = 0;
  std::uint64_t written_ = 0;
  bool has_ended_ = false;
  bool is_abandoned_ = false;
  std::uint64_t lines_written_ = 0;
  std::size_t nesting_entities_ = 0;
  Fiber parsing_{[this] { parse_all(); }};  // Last, so that it is unwound while the rest is there.
};

}  // namespace

bool is_well_formed_doctype(std::string_view doctype, const ReadLimits& limits) {
  Expander expander(std::string(doctype) + "<a/>", nullptr, {}, "", limits);
  std::array<char, 64> unwanted{};
  try {
    return expander.read(unwanted).ended;
  } catch (const FormatError&) {
    return false;
  }
}

std::unique_ptr<Lookahead> apply_dtd(std::string_view head, std::unique_ptr<Lookahead> rest,
                                     const Position& start, const std::string& part,
                                     const ReadLimits& limits) {
  return std::make_unique<Lookahead>(
      std::make_unique<Expander>(head, std::move(rest), start, part, limits));
}

}  // namespace sluice::parse::xml

#include "parse/json/reader.h"

#include <algorithm>
#include <exception>
#include <map>

#include <boost/algorithm/string/erase.hpp>
#include <fmt/format.h>

#include "parse/format_error.h"
#include "parse/json/cursor.h"
#include "parse/json_members.h"
#include "parse/jsonl/grammar.h"
#include "parse/values/text.h"

namespace sluice::parse::json {
namespace {

using Arrays = std::vector<std::pair<std::string, std::uint64_t>>;

constexpr std::size_t max_arrays_noted = 1000;
constexpr std::size_t max_arrays_listed = 10;
constexpr std::size_t max_path_bytes = 4096;

// As paths are kept here: a dot before each key, and nothing for arrays. Takes $.a[*].b and /a/b
// too.
std::string plain_path(std::string path) {
  if (path == "$" || path.starts_with("$.") || path.starts_with("$[")) path.erase(0, 1);
  if (path.starts_with('/')) std::ranges::replace(path, '/', '.');
  boost::algorithm::erase_all(path, "[*]");
  boost::algorithm::erase_all(path, "[]");
  if (path.ends_with(".*")) path.erase(path.size() - 2);
  if (path == ".") return "";
  return path.empty() || path.starts_with('.') ? path : '.' + path;
}

std::string list(const Arrays& arrays) {
  std::vector<std::string> items;
  for (const auto& [path, elements] : arrays) {
    if (items.size() < max_arrays_listed) items.push_back(fmt::format("{} ({})", path, elements));
  }
  return fmt::format("{}{}", fmt::join(items, ", "),
                     arrays.size() > items.size() ? " and more" : "");
}

class Document final : public PieceSource {
 public:
  // With no `target` it takes no records, and only notes the arrays.
  Document(std::unique_ptr<Lookahead> input, std::optional<std::string> target,
           const ReadLimits& limits, Kernel kernel)
      : cursor_(std::move(input), limits, kernel), target_(std::move(target)), kernel_(kernel) {}

  std::unique_ptr<Piece> next(std::size_t json_bytes) override {
    if (error_) std::rethrow_exception(error_);
    auto values = std::make_unique<Values>(json_bytes + json_bytes / 8, kernel_);
    try {
      while (step_ != Step::done && values->size() < json_bytes) {
        take_step(*values, json_bytes - values->size());
      }
    } catch (const FormatError&) {
      // An earlier fault may lie in the values, and be the cause of this one.
      if (values->size() == 0) throw;
      error_ = std::current_exception();
    }
    return values->size() > 0 ? std::move(values) : nullptr;
  }

  std::size_t retained_bytes() const override { return cursor_.retained_bytes(); }

  void describe(Description& description) const override {
    if (target_->empty()) return;
    description.facts.emplace_back("records at", target_->substr(1));
    description.flags.insert(description.flags.end(), {"--resource-path", target_->substr(1)});
  }

  // Outer arrays first, and of those the longest.
  Arrays arrays() const {
    std::vector<std::pair<std::string, Elements>> sorted(arrays_.begin(), arrays_.end());
    std::ranges::stable_sort(sorted, {}, [](const auto& array) {
      return std::pair(array.second.depth, ~array.second.count);
    });
    Arrays found;
    for (const auto& [path, elements] : sorted) {
      found.emplace_back(path.empty() ? "$" : path.substr(1), elements.count);
    }
    return found;
  }

 private:
  enum class Step { value, elements, after_value, done };

  struct Elements {
    std::size_t depth = 0;  // The arrays around this one.
    std::uint64_t count = 0;
  };

  struct Container {
    bool is_object;
    std::size_t path_bytes;
    Elements* elements = nullptr;
  };

  void take_step(Values& values, std::size_t bytes) {
    if (step_ == Step::value) {
      if (open_.empty()) begin_root();
      step_ = path_ == target_ ? take_records(values) : enter_value();
    } else if (step_ == Step::after_value) {
      step_ = open_.empty() ? end_root() : leave_value();
    } else if (cursor_.take_elements(values, bytes)) {
      if (!cursor_.take(']')) fail_at(cursor_.position(), "expected , or ]");
      step_ = Step::after_value;
    }
  }

  void begin_root() {
    const auto first = cursor_.peek();
    if (!first) {
      throw FormatError(
          "line 1: the file is empty, and a JSON document is not; have it written again, or pass "
          "--type jsonl if it may hold no records");
    }
    root_is_object_ = first == '{';
  }

  Step end_root() {
    const std::uint64_t last_line = cursor_.position().line;
    const auto next = cursor_.peek();
    if (!next) {
      if (!has_matched_ && target_) refuse_path();
      return Step::done;
    }
    if (root_is_object_ && next == '{' && cursor_.position().line > last_line) return Step::value;
    fail_at(cursor_.position(), cursor_.position().line > last_line
                                    ? "text follows the value (--type jsonl reads one on each line)"
                                    : "text follows the value");
  }

  Step take_records(Values& values) {
    has_matched_ = true;
    if (cursor_.take('[')) return cursor_.take(']') ? Step::after_value : Step::elements;
    // Services send null for a list with nothing in it.
    if (!open_.empty() && cursor_.peek() == 'n') {
      cursor_.take_scalar();
    } else if (!cursor_.take_value(values)) {
      const Arrays inside = candidate_paths(cursor_.ahead());
      cursor_.refuse_long_record(fmt::format("name an array inside it with --resource-path{}{}",
                                             inside.empty() ? "" : ", such as ", list(inside)));
    }
    return Step::after_value;
  }

  Step enter_value() {
    if (!open_.empty() && open_.back().elements != nullptr) ++open_.back().elements->count;
    const bool is_object = cursor_.take('{');
    if (!is_object && !cursor_.take('[')) {
      cursor_.take_scalar();
      return Step::after_value;
    }
    if (open_.size() == jsonl::max_depth) fail_at(cursor_.position(), "nested more than 1024 deep");
    Elements* const elements = is_object ? nullptr : note_array();
    if (cursor_.take(is_object ? '}' : ']')) return Step::after_value;
    open_.push_back({is_object, path_.size(), elements});
    if (is_object) take_key();
    return Step::value;
  }

  Step leave_value() {
    const Container& container = open_.back();
    path_.resize(container.path_bytes);
    if (cursor_.take(',')) {
      if (container.is_object) take_key();
      return Step::value;
    }
    if (!cursor_.take(container.is_object ? '}' : ']')) {
      fail_at(cursor_.position(), !cursor_.peek() ? "the file ends early, so it may be cut short"
                                  : container.is_object ? "expected , or }"
                                                        : "expected , or ]");
    }
    open_.pop_back();
    return Step::after_value;
  }

  void take_key() {
    if (cursor_.peek() != '"') fail_at(cursor_.position(), "expected a key in double quotes");
    const std::string_view key = cursor_.take_scalar();
    path_ += '.';
    std::string scratch;
    path_ += values::text_of(key, scratch).substr(0, max_path_bytes);
    if (!cursor_.take(':')) fail_at(cursor_.position(), "expected : after the key");
  }

  // Null if its elements need no counting.
  Elements* note_array() {
    const bool is_row = !open_.empty() && !open_.back().is_object;
    if (has_matched_ || is_row || path_.size() > max_path_bytes) return nullptr;
    if (arrays_.size() == max_arrays_noted && !arrays_.contains(path_)) return nullptr;
    Elements& elements = arrays_[path_];
    elements.depth =
        static_cast<std::size_t>(std::ranges::count(open_, false, &Container::is_object));
    return &elements;
  }

  [[noreturn]] void refuse_path() const {
    throw FormatError(fmt::format(
        "--resource-path {} matches nothing; {}", target_->substr(1),
        arrays_.empty() ? "the file holds no array, so leave the option out"
                        : "the arrays in the file, with their elements, are " + list(arrays())));
  }

  Cursor cursor_;
  std::optional<std::string> target_;
  Kernel kernel_;

  Step step_ = Step::value;
  std::vector<Container> open_;
  std::string path_;
  std::map<std::string, Elements> arrays_;
  bool root_is_object_ = false;
  bool has_matched_ = false;
  std::exception_ptr error_;
};

}  // namespace

std::unique_ptr<PieceSource> open(std::unique_ptr<Lookahead> input, const ReadContext& context) {
  return std::make_unique<Document>(std::move(input), plain_path(context.options.json_path),
                                    context.limits, context.options.kernel);
}

Arrays candidate_paths(std::string_view sample) {
  Document document(std::make_unique<Lookahead>(source_of(sample)), std::nullopt, {},
                    Kernel::vector);
  try {
    document.next(1);
  } catch (const FormatError&) {  // NOLINT(bugprone-empty-catch)
    // The sample ends somewhere, and what came before stands.
  }
  return document.arrays();
}

}  // namespace sluice::parse::json

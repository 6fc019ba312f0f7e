#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "parse/template/handlebars/syntax.h"

namespace sluice::parse::templates {

// Appends to a result, and sees to it that no value becomes the syntax of its Place. Throws Fault.
class Output {
 public:
  Output(std::string& out, Place place, std::vector<ValueSpan>* values)
      : out_(out), start_(out.size()), place_(place), values_(values) {}

  // What the author wrote.
  void add_text(std::string_view text) {
    if (drops_slash_ && text.starts_with('/')) text.remove_prefix(1);
    drops_slash_ = false;
    append(text);
  }

  void add_value(const Value& value, const Node& node, Arena& arena) {
    if (place_ == Place::text && !value.is_list()) return append(value.text);
    const std::size_t begin = out_.size();
    add_escaped(value, node, arena);
    if (values_ != nullptr) values_->push_back({begin, out_.size()});
  }

  void finish() const {
    if (first_value_ != std::string::npos) refuse_climbing();
  }

 private:
  void append(std::string_view text) {
    out_ += text;
    if (out_.size() - start_ > max_text_bytes) check_text_size(out_.size() - start_);
  }

  void add_escaped(const Value& value, const Node& node, Arena& arena);
  void refuse_climbing() const;

  std::string& out_;
  std::size_t start_;
  Place place_;
  std::vector<ValueSpan>* values_;
  std::size_t first_value_ = std::string::npos;  // In a path or URL, from `start_`.
  bool drops_slash_ = false;
};

// Throws Fault if the value cannot be part of a path because it is missing.
void require_for_path(const Value& value, const Expression& source);

}  // namespace sluice::parse::templates

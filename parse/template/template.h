#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "parse/values/instant.h"

// The handlebars that every template of the product is written in. docs/templates.md is its manual.
namespace sluice::parse::templates {

// The message says where in the template, what is wrong and what to try.
class TemplateError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Where the result goes, which decides how values are escaped.
enum class Place : std::uint8_t { text, url, header, path };

struct RunFacts {
  std::string settings = "{}";  // A JSON object.
  values::Instant started;      // "Now", for every helper, all through the run.
  std::optional<values::Instant> last_export;
  values::DateOrder date_order = values::DateOrder::unknown;
  std::string zone{};  // For the date helpers that name none. Empty for UTC.
};

struct FileFacts {
  std::string source;  // As messages name it, with any member: az://sales/in/a.zip!/b.csv
  std::string path;    // Within its container, or the local path.
  std::string member;  // Empty outside an archive.
  std::string etag;
  std::uint64_t size = 0;
  std::optional<values::Instant> modified;
};

struct Scope {
  const RunFacts* run = nullptr;
  const FileFacts* file = nullptr;
  std::string_view record{};  // Valid JSON followed by `padding`, or empty if there is none.
  bool is_group = false;      // The record is an array of records.
  std::uint64_t line = 0;
  std::uint64_t number = 0;  // Of the record in its file, from 1.
};

// What a template refers to, or may.
struct Uses {
  bool file = false;
  bool record = false;
  bool position = false;  // The line or the number.
};

// The top-level names in a template, so that misspelt ones can be found.
struct Mentions {
  std::vector<std::string> fields;
  // Those of them, and the settings, that stand outside any block and have no default.
  std::vector<std::string> needed_fields;
  std::vector<std::string> needed_settings;
};

// Where a value stands in a result, as opposed to the template's own text.
struct ValueSpan {
  std::size_t begin = 0;
  std::size_t end = 0;
};

// Never changes once compiled, so any number of threads may render it.
class Template {
 public:
  // Throws TemplateError, also if it refers to what is not `offered`.
  Template(std::string_view text, Place place, Uses offered);

  const std::string& text() const;
  Uses uses() const;
  const Mentions& mentions() const;

  // Appends the result and, for a path, where its values are in `out`. Throws TemplateError.
  void render(const Scope& scope, std::string& out, std::vector<ValueSpan>* values = nullptr) const;

 private:
  struct Program;
  std::shared_ptr<const Program> program_;
};

}  // namespace sluice::parse::templates

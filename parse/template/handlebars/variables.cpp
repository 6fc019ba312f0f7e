#include "parse/template/handlebars/variables.h"

#include "parse/json_text.h"
#include "parse/template/dates/format.h"
#include "parse/template/letters.h"

namespace sluice::parse::templates {
namespace {

Value trusted(std::string_view text) {
  return {text, Value::Kind::text, true};
}

Value time_value(const std::optional<values::Instant>& instant, Arena& arena) {
  return instant ? trusted(iso_text(*instant, std::nullopt, arena)) : Value{};
}

Value count_value(std::uint64_t count, Arena& arena) {
  return integer_value(static_cast<std::int64_t>(count), arena);
}

Value whole_file(const FileFacts& file, Arena& arena) {
  std::string json;
  for (std::size_t index = 0; index < file_property_names.size(); ++index) {
    json += index == 0 ? '{' : ',';
    append_json_string(json, file_property_names[index]);
    json += ':';
    append_json(json, file_value(static_cast<FileProperty>(index), file, arena));
  }
  return {arena.keep(json + '}'), Value::Kind::object, true};
}

std::string_view name_of(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

// The dot that starts a hidden file's name is not an extension's.
std::size_t stem_size(std::string_view name) {
  const std::size_t dot = name.rfind('.');
  return dot == 0 || dot == std::string_view::npos ? name.size() : dot;
}

}  // namespace

Value record_value(const Scope& scope, Arena& arena) {
  Value record = json_value(scope.record, false, arena);
  if (scope.is_group && record.is_list()) record.kind = Value::Kind::rows;
  return record;
}

Value variable_value(Variable variable, const Scope& scope, Arena& arena) {
  switch (variable) {
    case Variable::record:
    case Variable::data:
      return record_value(scope, arena);
    case Variable::file:
      return scope.file != nullptr ? whole_file(*scope.file, arena) : Value{};
    case Variable::line:
      return count_value(scope.line, arena);
    case Variable::record_number:
      return count_value(scope.number, arena);
    default:
      break;
  }
  if (scope.run == nullptr) return {};
  // The copy has the padding.
  if (variable == Variable::settings)
    return json_value(arena.keep(trimmed(scope.run->settings)), true, arena);
  return time_value(
      variable == Variable::last_export_time ? scope.run->last_export : scope.run->started, arena);
}

Value file_value(FileProperty property, const FileFacts& file, Arena& arena) {
  const std::string_view path = file.path;
  switch (property) {
    case FileProperty::source:
      return trusted(file.source);
    case FileProperty::path:
      return trusted(path);
    case FileProperty::name:
      return trusted(name_of(path));
    case FileProperty::stem:
      return trusted(name_of(path).substr(0, stem_size(name_of(path))));
    case FileProperty::extension: {
      const std::string_view name = name_of(path);
      return trusted(name.substr(std::min(stem_size(name) + 1, name.size())));
    }
    case FileProperty::directory: {
      const std::size_t size = path.size() - name_of(path).size();
      return trusted(path.substr(0, size > 1 ? size - 1 : size));
    }
    case FileProperty::member:
      return trusted(file.member);
    case FileProperty::etag:
      return trusted(file.etag);
    case FileProperty::size:
      return count_value(file.size, arena);
    case FileProperty::modified:
      return time_value(file.modified, arena);
  }
  return {};
}

}  // namespace sluice::parse::templates

#include "pipeline/shape/census.h"

#include <algorithm>
#include <bit>

#include <fmt/core.h>

#include "parse/format_error.h"
#include "parse/json_text.h"
#include "parse/values/text.h"

namespace sluice::pipeline {
namespace {

constexpr std::size_t max_names = 200;
constexpr std::size_t max_excerpt_bytes = 80;

std::string hint_for(std::string_view option, const std::string& field,
                     const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    if (name == field && field.find('.') != std::string::npos)
      return fmt::format(". {} takes only top-level fields", option);
    if (name == field || !parse::fields::is_respelling(name, field)) continue;
    if (name != parse::values::without_spaces(name)) return ". Spaces matter: pass --trim";
    return fmt::format(". Letter case matters: name it {0}, or pass --rename {0}={1}", name, field);
  }
  if (field.find_first_of(": ") == std::string::npos) return "";
  if (option == "--group-by") return ". Give :number, :date or :desc in --sort-by";
  return option == "--sort-by" ? ". A field may be followed by :number, :date or :desc" : "";
}

}  // namespace

void Census::add(std::string_view option, std::string field) {
  fields_.emplace_back(option, std::move(field));
}

const Census::Field* Census::first_unseen() const {
  const auto unseen =
      std::ranges::find_if(fields_, [](const Field& field) { return !field.is_seen; });
  return unseen == fields_.end() ? nullptr : &*unseen;
}

void Census::note_names(std::string_view record) {
  if (first_unseen() == nullptr) return;
  const std::lock_guard lock(mutex_);
  has_records_ = true;
  if (names_.size() == max_names) return;
  for (std::string& name : parse::fields::names_in(record)) {
    if (names_.size() < max_names && std::ranges::find(names_, name) == names_.end())
      names_.push_back(std::move(name));
  }
}

std::optional<std::string> Census::complaint() const {
  const Field* const unseen = first_unseen();
  const std::lock_guard lock(mutex_);
  if (unseen == nullptr || !has_records_) return std::nullopt;
  return complaint(*unseen, names_);
}

std::string Census::complaint(std::size_t index, std::string_view record) const {
  return complaint(fields_[index], parse::fields::names_in(record));
}

std::string Census::complaint(const Field& field, const std::vector<std::string>& names) {
  return fmt::format("no record has the field {} that {} names; the fields are {}{}",
                     parse::json_string(field.name), field.option, parse::fields::list_of(names),
                     hint_for(field.option, field.name, names));
}

void CheckedFinder::note_absent(std::size_t index, std::string_view record, bool requires_all) {
  // Below the first key, a path may be absent because a value on the way is null.
  const bool is_plain = finder_.paths()[index].find('.') == std::string::npos;
  if (finder_.is_respelt(index) || (requires_all && is_plain))
    throw parse::FormatError(census_.complaint(first_ + index, record));
  // Ever fewer records are looked at, so that a rare field costs next to nothing.
  ++absences_;
  if (!census_.has_seen(first_ + index) && (absences_ < 64 || std::has_single_bit(absences_)))
    census_.note_names(record);
}

std::string excerpt_of(std::string_view json) {
  if (json.size() <= max_excerpt_bytes) return std::string(json);
  std::size_t end = max_excerpt_bytes;
  while ((json[end] & 0xc0) == 0x80) --end;
  return std::string(json.substr(0, end)) + "...";
}

}  // namespace sluice::pipeline

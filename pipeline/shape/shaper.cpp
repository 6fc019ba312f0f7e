#include "pipeline/shape/shaper.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "parse/format_error.h"
#include "parse/json_text.h"

namespace sluice::pipeline {
namespace {

using parse::PaddedBuffer;
using parse::templates::Scope;

constexpr std::size_t max_rejects = 256;

void close_object(PaddedBuffer& out, std::size_t begin) {
  char* const end = out.room_for(2);
  out.end_at(parse::fields::close_object(out.data() + begin, end));
}

}  // namespace

Shaper::Shaper(const Shaping& shaping, Census& census, std::size_t max_bytes)
    : shaping_(shaping),
      census_(census),
      max_bytes_(max_bytes),
      first_needed_(shaping.renames.size() + shaping.types.size() +
                    shaping.condition_fields.size() + shaping.columns.size()),
      added_values_(shaping.additions.size()) {
  if (shaping.condition) {
    condition_fields_.emplace(shaping.condition_fields, census,
                              shaping.renames.size() + shaping.types.size());
  }
  if (!shaping.columns.empty())
    columns_.emplace(shaping.columns, census, first_needed_ - shaping.columns.size());
  for (const std::string& column : shaping.columns)
    column_prefixes_.emplace_back(parse::fields::member_prefix(column));
  for (const Shaping::Addition& addition : shaping.additions) {
    Action& action = added_.emplace_back();
    action.prefix.append(parse::fields::member_prefix(addition.name));
    action.is_plain = !addition.value.uses().record && !addition.value.uses().position;
    if (const auto typed = shaping.types.find(addition.name); typed != shaping.types.end()) {
      action.type = &typed->second;
      census.note_seen(shaping.renames.size() +
                       static_cast<std::size_t>(std::distance(shaping.types.begin(), typed)));
    }
  }
}

void Shaper::shape(const Records& records, std::size_t first, const DocumentShaping& document,
                   Shaped& shaped) {
  if (shaped.records.retained_bytes() > 2 * max_bytes_) shaped.records = {};
  shaped.records.clear();
  shaped.rejects.clear();
  shaped.filtered = 0;
  has_constants_ = false;
  if (columns_ && shaping_.takes_folder_columns) keep_folder_columns(document);

  Scope scope{&shaping_.run, &document.facts};
  std::size_t index = first;
  for (; index < records.size() && shaped.records.bytes() < max_bytes_ &&
         shaped.rejects.size() < max_rejects;
       ++index) {
    const Origin& origin = records.origins[index];
    scope.record = records[index];
    scope.line = origin.line;
    scope.number = origin.number;
    const std::size_t begin = shaped.records.text.size();
    if (!shape_record(scope, document, shaped)) {
      shaped.records.text.set_size(begin);
      shaped.rejects.push_back({index, std::move(cause_), renamed(scope.record)});
    } else if (shaped.records.text.size() > begin) {
      shaped.records.end_record();
      shaped.records.origins.push_back(origin);
    }
  }
  shaped.next = index;
  if (first < index) census_.note_names(records[first]);
}

bool Shaper::shape_record(const Scope& scope, const DocumentShaping& document, Shaped& shaped) {
  PaddedBuffer& out = shaped.records.text;
  const std::size_t begin = out.size();
  std::string_view record = scope.record;
  if (shaping_.rewrites() && record.starts_with('{')) {
    if (!rewrite(scope, document, out)) return false;
    record = out.view().substr(begin);
  } else if (!shaping_.additions.empty() || !document.folder_columns.empty()) {
    return reject("the record is not an object, so no field can be added to it");
  }

  if (condition_fields_) {
    try {
      if (!shaping_.condition->holds(condition_fields_->find(record, document.has_fixed_columns))) {
        ++shaped.filtered;
        out.set_size(begin);
        return true;
      }
    } catch (const parse::templates::ConditionError& error) {
      return reject(fmt::format("--where: {}", error.what()));
    }
  }
  if (columns_ && record.starts_with('{')) record = select(record, document);
  if (record.data() != out.data() + begin) {
    out.set_size(begin);
    append_padded(out, record);
  }
  return true;
}

void Shaper::keep_folder_columns(const DocumentShaping& document) {
  std::vector<std::string> names;
  column_prefixes_.resize(shaping_.columns.size());
  for (const auto& column : document.folder_columns) {
    const std::string& name = shaping_.new_name_of(column.first);
    if (std::ranges::count(shaping_.columns, name) > 0) continue;
    names.push_back(name);
    column_prefixes_.emplace_back(parse::fields::member_prefix(name));
  }
  folder_columns_.emplace(std::move(names));
}

std::string_view Shaper::select(std::string_view record, const DocumentShaping& document) {
  selected_.set_size(0);
  auto prefix = column_prefixes_.begin();
  const auto write = [&](std::span<const std::string_view> values) {
    for (const std::string_view value : values) {
      const std::string_view key = prefix++->view();
      if (value.empty()) continue;
      char* const end = selected_.room_for(key.size() + value.size());
      selected_.end_at(parse::write_padded(parse::write_padded(end, key), value));
    }
  };
  write(columns_->find(record, document.has_fixed_columns));
  if (folder_columns_) write(folder_columns_->find(record));
  close_object(selected_, 0);
  return selected_.view();
}

// For the templates that name a reject.
PaddedBuffer Shaper::renamed(std::string_view record) {
  PaddedBuffer out;
  if (shaping_.renames.empty() || !record.starts_with('{')) return out;
  splitter_.split(record, [&](std::uint32_t number, std::string_view value) {
    append_padded(out, action_for(number).prefix.view());
    append_padded(out, value);
    return true;
  });
  close_object(out, 0);
  return out;
}

// The members that stay as they are are copied in runs.
bool Shaper::rewrite(const Scope& scope, const DocumentShaping& document, PaddedBuffer& out) {
  if (splitter_.forget_if_large()) actions_.clear();
  const std::uint64_t serial = ++serial_;
  replaced_.clear();
  other_case_.clear();
  const std::size_t begin = out.size();
  const char* run = scope.record.data();
  const char* run_end = run;
  bool is_good = true;
  splitter_.split(scope.record, [&](std::uint32_t number, std::string_view value) {
    Action& action = action_for(number);
    action.seen_in = serial;
    if (!action.is_plain) {
      if (run < run_end) append_padded(out, {run, run_end});
      is_good = write_member(number, value, out);
      run = parse::after_space(value.data() + value.size());
    }
    run_end = value.data() + value.size();
    return is_good;
  });
  if (run < run_end) append_padded(out, {run, run_end});

  // A record's own field counts for more than its folder's.
  for (const auto& [name, value] : document.folder_columns) {
    const std::uint32_t number = splitter_.number_of(name);
    if (is_good && std::exchange(action_for(number).seen_in, serial) != serial)
      is_good = write_member(number, value.view(), out);
  }
  if (!is_good) return false;
  if (!other_case_.empty()) check_letter_case(scope.record);
  if (!added_.empty()) return write_additions(scope, begin, out);
  close_object(out, begin);
  return true;
}

inline bool Shaper::write_member(std::uint32_t number, std::string_view value, PaddedBuffer& out) {
  const Action& action = actions_[number];
  Action& target = actions_[action.target];
  if (std::exchange(target.written_in, serial_) == serial_ && target.written_by != number)
    refuse_same_name(target.written_by, number);
  target.written_by = number;
  if (action.rename_index != none)
    census_.note_seen(std::exchange(actions_[number].rename_index, none));
  if (action.type_index != none)
    census_.note_seen(std::exchange(actions_[number].type_index, none));
  if (action.is_other_case) other_case_.push_back(number);

  const std::size_t begin = out.size();
  const bool is_good = write_value(action, value, out);
  if (action.is_replaced) replaced_.emplace_back(begin, out.size());
  return is_good;
}

inline bool Shaper::write_value(const Action& action, std::string_view value, PaddedBuffer& out) {
  append_padded(out, action.prefix.view());
  if (action.type == nullptr) {
    append_padded(out, value);
    return true;
  }
  const std::string_view fault =
      parse::values::convert(value, *action.type, shaping_.run.date_order, out);
  return fault.empty() || reject_unfit(action, value, fault);
}

bool Shaper::reject(std::string cause) {
  cause_ = std::move(cause);
  return false;
}

bool Shaper::reject_unfit(const Action& action, std::string_view value, std::string_view fault) {
  return reject(fmt::format("the field {} is to be {}, and {} {}",
                            action.prefix.view().substr(1, action.prefix.size() - 2),
                            name_of(*action.type), excerpt_of(value), fault));
}

void Shaper::refuse_same_name(std::uint32_t first, std::uint32_t second) const {
  throw parse::FormatError(fmt::format(
      "--rename gives the fields {} and {} the same name; rename the other one too",
      parse::json_string(splitter_.name_of(first)), parse::json_string(splitter_.name_of(second))));
}

// Every template sees the record as it was before any addition.
bool Shaper::write_additions(Scope scope, std::size_t begin, PaddedBuffer& out) {
  const std::size_t members_end = out.size();
  close_object(out, begin);
  scope.record = out.view().substr(begin);
  for (std::size_t index = 0; index < added_.size(); ++index) {
    const Shaping::Addition& addition = shaping_.additions[index];
    if (has_constants_ && added_[index].is_plain) continue;
    rendered_.clear();
    try {
      addition.value.render(scope, rendered_);
    } catch (const parse::templates::TemplateError& error) {
      return reject(fmt::format("--add {}: {}", addition.name, error.what()));
    }
    quoted_.clear();
    parse::append_json_string(quoted_, rendered_);
    added_values_[index].set_size(0);
    added_values_[index].append(quoted_);
  }
  has_constants_ = true;

  out.data()[begin] = ',';
  out.set_size(members_end);
  for (; !replaced_.empty(); replaced_.pop_back()) {
    const auto [from, to] = replaced_.back();
    std::memmove(out.data() + from, out.data() + to, out.size() - to);
    out.set_size(out.size() - (to - from));
  }
  for (std::size_t index = 0; index < added_.size(); ++index) {
    if (!write_value(added_[index], added_values_[index].view(), out)) return false;
  }
  close_object(out, begin);
  return true;
}

inline Shaper::Action& Shaper::action_for(std::uint32_t number) {
  if (number >= actions_.size()) [[unlikely]] {
    learn_names();
  }
  return actions_[number];
}

// A new name is a name to the splitter too, so this may add to its own work.
void Shaper::learn_names() {
  while (actions_.size() < splitter_.name_count()) {
    const std::string& old_name = splitter_.name_of(static_cast<std::uint32_t>(actions_.size()));
    const std::string& name = shaping_.new_name_of(old_name);
    Action action;
    action.prefix.append(parse::fields::member_prefix(name));
    action.target = splitter_.number_of(name);
    action.is_replaced = std::ranges::count(shaping_.additions, name, &Shaping::Addition::name) > 0;

    std::size_t index = 0;
    for (const auto& [from, to] : shaping_.renames) {
      if (from == old_name) action.rename_index = index;
      if (to == name) action.is_plain = false;
      ++index;
    }
    for (const auto& [typed, type] : shaping_.types) {
      if (typed == name && !action.is_replaced) {
        action.type = &type;
        action.type_index = index;
      }
      if (typed != name && parse::fields::is_respelling(typed, name)) action.is_other_case = true;
      ++index;
    }
    index = first_needed_;
    for (const Shaping::Addition& addition : shaping_.additions) {
      for (const std::string& field : addition.value.mentions().needed_fields) {
        if (field == name) census_.note_seen(index);
        ++index;
      }
    }
    if (action.type != nullptr || action.is_replaced || action.is_other_case)
      action.is_plain = false;
    actions_.push_back(std::move(action));
  }
}

// A field that differs from a typed one only in case or spaces would otherwise stay text without a
// word.
void Shaper::check_letter_case(std::string_view record) {
  std::size_t index = shaping_.renames.size();
  for (const auto& type : shaping_.types) {
    const bool is_there =
        action_for(splitter_.number_of(type.first)).written_in == serial_ ||
        std::ranges::count(shaping_.additions, type.first, &Shaping::Addition::name) > 0;
    for (const std::uint32_t number : other_case_) {
      if (!is_there &&
          parse::fields::is_respelling(type.first, splitter_.name_of(actions_[number].target)))
        throw parse::FormatError(census_.complaint(index, record));
    }
    ++index;
  }
}

}  // namespace sluice::pipeline

#include "parse/xlsx/workbook.h"

#include <unicode/unistr.h>

#include <algorithm>
#include <functional>

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/core.h>

#include "parse/xlsx/cell_text.h"
#include "parse/xlsx/values.h"

namespace sluice::parse::xlsx {
namespace {

const zip::Member* target_of(const Package& package, const std::vector<Relationship>& relationships,
                             std::string_view type) {
  const auto found = std::ranges::find(relationships, type, &Relationship::type);
  return found == relationships.end() ? nullptr : package.find(found->target);
}

// `relationships` are in order of id.
Sheet read_sheet(const xml::Tag& tag, const std::vector<Relationship>& relationships) {
  PaddedBuffer name(attribute(tag, "name"));
  resolve_escapes(name, 0);
  const std::string state = attribute(tag, "state");
  Sheet sheet{std::string(name.view()), "", state == "hidden" || state == "veryHidden"};
  const std::string id = attribute(tag, "id");
  const auto found = std::ranges::lower_bound(relationships, id, {}, &Relationship::id);
  if (found != relationships.end() && found->id == id) {
    sheet.part = found->target;
    sheet.has_cells = found->type == "worksheet";
  }
  return sheet;
}

icu::UnicodeString folded(std::string_view name) {
  return icu::UnicodeString::fromUTF8(xml::trimmed(name)).foldCase();
}

const Sheet* find_sheet(const std::vector<Sheet>& sheets, const std::string& wanted) {
  const auto first = [&](const auto& is_wanted) {
    const auto found = std::ranges::find_if(sheets, is_wanted);
    return found == sheets.end() ? nullptr : &*found;
  };
  if (wanted.empty()) {
    const Sheet* shown = first([](const Sheet& one) { return one.has_cells && !one.is_hidden; });
    return shown != nullptr ? shown : first(std::mem_fn(&Sheet::has_cells));
  }
  if (const Sheet* exact = first([&](const Sheet& one) { return one.name == wanted; }))
    return exact;
  const Sheet* alike = first([&](const Sheet& one) { return folded(one.name) == folded(wanted); });
  const std::uint32_t number = parse_index(wanted).value_or(0);
  return alike != nullptr || number == 0 || number > sheets.size() ? alike : &sheets[number - 1];
}

}  // namespace

const Sheet& Workbook::choose(const std::string& wanted) const {
  const Sheet* const sheet = find_sheet(sheets, wanted);
  if (sheet == nullptr && wanted.empty()) {
    throw FormatError("the workbook has no sheet of cells; check that it is the right file");
  }
  if (sheet == nullptr || !sheet->has_cells) {
    throw FormatError(fmt::format("--sheet \"{}\" {}; choose from {}", wanted,
                                  sheet == nullptr ? "is not in the workbook" : "has no cells",
                                  list_sheets()));
  }
  return *sheet;
}

std::string Workbook::list_sheets(const Sheet* except) const {
  std::string list;
  for (const Sheet& sheet : sheets) {
    if (&sheet == except) continue;
    list += fmt::format("{}{} \"{}\"{}{}", list.empty() ? "" : ", ", &sheet - sheets.data() + 1,
                        sheet.name, sheet.has_cells ? "" : " (no cells)",
                        sheet.is_hidden ? " (hidden)" : "");
  }
  return list;
}

Workbook read_workbook(Package& package) {
  const zip::Member* const part =
      target_of(package, package.relationships_of(""), "officeDocument");
  const auto fail = [](std::string_view what) {
    throw FormatError(fmt::format("the file is {}; save it as .xlsx, or check --type", what));
  };
  if (part == nullptr) fail("a zip with no workbook in it");
  if (boost::algorithm::iends_with(part->name, ".bin")) fail("a binary workbook (.xlsb)");

  std::vector<Relationship> relationships = package.relationships_of(part->name);
  Workbook workbook{{},
                    target_of(package, relationships, "styles"),
                    target_of(package, relationships, "sharedStrings")};
  std::ranges::stable_sort(relationships, {}, &Relationship::id);
  package.expect(part);
  package.walk(*part, [&](const xml::Tag& tag, xml::Cutter& cutter) -> std::size_t {
    const std::string_view name = xml::local_name(tag.name);
    if (cutter.depth() == 0 && name != "workbook") fail("an Office document of another kind");
    // Extensions, further down, have elements of the same name.
    if (cutter.depth() == 1 && name == "workbookPr") {
      workbook.counts_from_1904 = parse_boolean(attribute(tag, "date1904")).value_or(false);
    }
    if (name != "sheet" || xml::local_name(cutter.parent()) != "sheets") return 0;
    workbook.sheets.push_back(read_sheet(tag, relationships));
    const Sheet& added = workbook.sheets.back();
    return 2 * sizeof added + added.name.size() + added.part.size();
  });
  return workbook;
}

}  // namespace sluice::parse::xlsx

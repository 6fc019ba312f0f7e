#include "parse/xlsx/package.h"

#include <algorithm>
#include <filesystem>

#include <fmt/core.h>

#include "parse/values/text.h"

namespace sluice::parse::xlsx {
namespace {

constexpr std::size_t slice_bytes = 64 << 10;

std::string with_slashes(std::string name) {
  std::ranges::replace(name, '\\', '/');
  return name;
}

}  // namespace

std::vector<Relationship> Package::relationships_of(std::string_view source) {
  const std::filesystem::path path = with_slashes("/" + std::string(source));
  const auto name_of = [](const std::filesystem::path& absolute) {
    return absolute.lexically_normal().relative_path().string();
  };
  std::vector<Relationship> relationships;
  const zip::Member* const part =
      find(name_of(path.parent_path() / "_rels" / (path.filename().string() + ".rels")));
  if (part == nullptr) return relationships;
  expect(part);
  walk(*part, [&](const xml::Tag& tag, xml::Cutter& /*cutter*/) -> std::size_t {
    if (xml::local_name(tag.name) != "Relationship" || attribute(tag, "TargetMode") == "External") {
      return 0;
    }
    const std::string type = attribute(tag, "Type");
    relationships.push_back({attribute(tag, "Id"), type.substr(type.rfind('/') + 1),
                             name_of(path.parent_path() / with_slashes(attribute(tag, "Target")))});
    const Relationship& added = relationships.back();
    return 2 * sizeof added + added.id.size() + added.type.size() + added.target.size();
  });
  return relationships;
}

void Package::expect(const zip::Member* part) {
  if (part != nullptr) archive_.expect(*part);
}

xml::Cutter Package::open(const zip::Member& part) {
  return {open_text(std::make_unique<Lookahead>(archive_.open(part)), ""), limits_, part.name};
}

void Package::walk(const zip::Member& part, const Visitor& visit) {
  using Event = xml::Cutter::Event;
  xml::Cutter cutter = open(part);
  std::size_t kept_bytes = 0;
  for (Event event = Event::starved; event != Event::finished; event = cutter.next()) {
    if (event == Event::starved) cutter.refill(slice_bytes);
    if (event != Event::start) continue;
    try {
      kept_bytes += visit(cutter.tag(), cutter);
    } catch (const xml::Malformed& fault) {
      throw FormatError(cutter.slice().message(fault));
    }
    if (kept_bytes > limits_.max_window_bytes) {
      throw FormatError(
          fmt::format("{} lists more than fits in memory; raise --memory", part.name));
    }
  }
}

// Writers differ on whether a member's name is escaped as its URI is, and on its slashes.
const zip::Member* Package::find(std::string name) const {
  if (const zip::Member* const member = archive_.find(name)) return member;
  name = values::percent_decoded(name);
  if (const zip::Member* const member = archive_.find(name)) return member;
  std::ranges::replace(name, '/', '\\');
  return archive_.find(name);
}

std::string attribute(const xml::Tag& tag, std::string_view name) {
  const xml::Characters* const value = tag.find(name);
  return value == nullptr ? "" : xml::decoded(*value);
}

}  // namespace sluice::parse::xlsx

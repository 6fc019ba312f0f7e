// Owners and access control lists. They are stored and shown, but not enforced.
#include <fmt/core.h>

#include "tools/lake/operations.h"
#include "tools/lake/text.h"

namespace sluice::lake {
namespace {

constexpr std::string_view all_permissions = "rwxrwxrwx";

constexpr Error invalid_acl{400, "InvalidAccessControlList",
                            "The access control list value is invalid."};

bool is_symbolic(std::string_view bits, std::size_t count) {
  if (bits.size() != count) return false;
  for (std::size_t bit = 0; bit < count; ++bit) {
    if (bits[bit] != '-' && bits[bit] != all_permissions[bit]) return false;
  }
  return true;
}

// From "rwxr-x---" or "0750".
std::string parse_permissions(std::string_view text) {
  std::string bits(text);
  if (text.size() == 4 && text[0] == '0' &&
      text.find_first_not_of("01234567") == std::string_view::npos) {
    bits = all_permissions;
    for (std::size_t bit = 0; bit < bits.size(); ++bit) {
      if (((text[1 + bit / 3] - '0') & (4 >> bit % 3)) == 0) bits[bit] = '-';
    }
  }
  if (!is_symbolic(bits, all_permissions.size())) {
    throw Refusal{{400, "InvalidPermission", "The permission value is invalid."}};
  }
  return bits;
}

std::string permissions_in(std::string_view acl, bool is_directory) {
  Fields entries;  // As in {"user:ID", "r-x"}.
  for (; !acl.empty(); acl = split(acl, ',').second) {
    const std::string_view entry = split(acl, ',').first;
    const bool is_default = entry.starts_with("default:");
    const auto [kind, rest] = split(is_default ? split(entry, ':').second : entry, ':');
    const auto [id, bits] = split(rest, ':');
    const bool is_known =
        kind == "user" || kind == "group" || (id.empty() && (kind == "mask" || kind == "other"));
    if (!is_known || !is_symbolic(bits, 3) || (is_default && !is_directory)) {
      throw Refusal{invalid_acl};
    }
    entries.push_back({std::string(entry.substr(0, entry.rfind(':'))), std::string(bits)});
  }
  for (const char* needed : {"user:", "group:", "other:"}) {
    if (value_of(entries, needed).empty()) throw Refusal{invalid_acl};
  }
  const std::string_view mask = value_of(entries, "mask:");
  return fmt::format("{}{}{}{}", value_of(entries, "user:"),
                     mask.empty() ? value_of(entries, "group:") : mask, value_of(entries, "other:"),
                     entries.size() > 3 ? "+" : "");
}

}  // namespace

Reply set_access_control(Account& account, const Call& call) {
  const auto found = check_change(account, call);
  if (!found) refuse_as_missing(account, call);
  const std::string_view acl = call.header("x-ms-acl");
  const std::string_view permissions = call.header("x-ms-permissions");
  if (!acl.empty() && !permissions.empty()) throw bad_header("x-ms-permissions", permissions);

  Attributes& attributes = account.edit_attributes(call.subject(), *found);
  if (!acl.empty() || !permissions.empty()) {
    attributes.chosen_permissions =
        acl.empty() ? parse_permissions(permissions) : permissions_in(acl, found->is_directory);
    attributes.acl = acl;
  }
  if (const auto owner = call.header("x-ms-owner"); !owner.empty()) attributes.owner = owner;
  if (const auto group = call.header("x-ms-group"); !group.empty()) attributes.group = group;
  return with_version({}, *found);
}

}  // namespace sluice::lake

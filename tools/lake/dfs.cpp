// The DFS endpoint's listings.
#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>

#include "tools/lake/dates.h"
#include "tools/lake/errors.h"
#include "tools/lake/listing.h"
#include "tools/lake/operations.h"
#include "tools/lake/text.h"

namespace sluice::lake {
namespace {

namespace json = boost::json;

constexpr std::uint64_t ticks_from_1601_to_1970 = 116'444'736'000'000'000;

json::object describe_filesystem(const Entry& entry) {
  json::object item;
  item["etag"] = entry.properties.etag();
  item["lastModified"] = http_date(entry.properties.modified);
  item["name"] = trim_slashes(entry.name);
  return item;
}

json::object describe_path(const Entry& entry) {
  const Properties& properties = entry.properties;
  json::object item = describe_filesystem(entry);
  item["contentLength"] = std::to_string(properties.size);
  item["creationTime"] = std::to_string(ticks_from_1601_to_1970 + properties.modified_ns / 100);
  item["expiryTime"] = "0";
  item["group"] = entry.attributes->group;
  if (properties.is_directory) item["isDirectory"] = "true";
  item["owner"] = entry.attributes->owner;
  item["permissions"] = entry.attributes->permissions(properties.is_directory);
  return item;
}

Reply page_reply(const Page& page, std::string_view key, json::object (*describe)(const Entry&)) {
  json::object body;
  json::array& items = body[key].emplace_array();
  for (const Entry& entry : page.entries) items.emplace_back(describe(entry));
  Reply reply{.chunked = true, .text = json::serialize(body) + '\n'};
  reply.set("Content-Type", json_type);
  if (!page.next.empty()) reply.set("x-ms-continuation", page.next);
  return reply;
}

}  // namespace

Reply list_filesystems(Account& account, const Call& call) {
  return page_reply(list_containers(account, call), "filesystems", describe_filesystem);
}

Reply list_paths(Account& account, const Call& call) {
  const std::string recursive = lower_case(call.parameter("recursive"));
  if (recursive.empty()) {
    throw Refusal{{400, "MissingRequiredQueryParameter",
                   "A query parameter that's mandatory for this request is not specified."}};
  }
  if (recursive != "true" && recursive != "false") throw bad_parameter("recursive", recursive);

  std::string directory(trim_slashes(call.parameter("directory")));
  const std::string path = call.container + '/' + directory;
  const auto found = account.folder.properties(path);
  if (!found) refuse_as_missing(account, call);
  if (!found->is_directory && !call.wants_empty_page) {
    return page_reply({{{directory, *found, &account.attributes_of(path, *found)}}, ""}, "paths",
                      describe_path);
  }
  if (!directory.empty()) directory += '/';
  const Page page = list_names(account, call, directory, recursive == "true" ? "" : "/");
  return page_reply(page, "paths", describe_path);
}

}  // namespace sluice::lake

// The DFS endpoint's listings.
#include <iterator>

#include <boost/json/serialize.hpp>
#include <fmt/core.h>

#include "tools/lake/dates.h"
#include "tools/lake/errors.h"
#include "tools/lake/listing.h"
#include "tools/lake/operations.h"
#include "tools/lake/text.h"

namespace sluice::lake {
namespace {

namespace json = boost::json;

constexpr std::uint64_t ticks_from_1601_to_1970 = 116'444'736'000'000'000;

// Written as text, which costs less than building JSON objects.
void add_filesystem(std::string& text, const Entry& entry) {
  fmt::format_to(std::back_inserter(text), R"("etag":"{}","lastModified":"{}","name":{})",
                 entry.properties.etag(), http_date(entry.properties.modified),
                 json::serialize(json::string_view(trim_slashes(entry.name))));
}

void add_path(std::string& text, const Entry& entry) {
  const Properties& properties = entry.properties;
  const Attributes& attributes = *entry.attributes;
  add_filesystem(text, entry);
  fmt::format_to(std::back_inserter(text),
                 R"(,"contentLength":"{}","creationTime":"{}","expiryTime":"0","group":{},)"
                 R"({}"owner":{},"permissions":"{}")",
                 properties.size, ticks_from_1601_to_1970 + properties.modified_ns / 100,
                 json::serialize(json::string_view(attributes.group)),
                 properties.is_directory ? R"("isDirectory":"true",)" : "",
                 json::serialize(json::string_view(attributes.owner)),
                 attributes.permissions(properties.is_directory));
}

Reply page_reply(const Page& page, std::string_view key, void (*add)(std::string&, const Entry&)) {
  Reply reply{.chunked = true, .text = fmt::format(R"({{"{}":[)", key)};
  for (const Entry& entry : page.entries) {
    reply.text += &entry == page.entries.data() ? "{" : ",{";
    add(reply.text, entry);
    reply.text += '}';
  }
  reply.text += "]}\n";
  reply.set("Content-Type", json_type);
  reply.set_if_any("x-ms-continuation", page.next);
  return reply;
}

}  // namespace

Reply list_filesystems(Account& account, const Call& call) {
  return page_reply(list_containers(account, call), "filesystems", add_filesystem);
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
                      add_path);
  }
  if (!directory.empty()) directory += '/';
  const Page page = list_names(account, call, directory, recursive == "true" ? "" : "/");
  return page_reply(page, "paths", add_path);
}

}  // namespace sluice::lake

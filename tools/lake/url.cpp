#include "tools/lake/url.h"

#include <boost/url/encode.hpp>
#include <boost/url/pct_string_view.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>

#include "tools/lake/text.h"

namespace sluice::lake {
namespace {

std::optional<std::string> decode(std::string_view text, bool plus_is_space) {
  const auto checked = boost::urls::make_pct_string_view(text);
  if (!checked) return std::nullopt;
  boost::urls::encoding_opts options;
  options.space_as_plus = plus_is_space;
  return checked->decode(options);
}

}  // namespace

std::string percent_encode(std::string_view text) {
  return boost::urls::encode(text, boost::urls::unreserved_chars);
}

std::optional<std::string> decode_path(std::string_view path) {
  return decode(path, false);
}

std::optional<Fields> decode_form(std::string_view form) {
  Fields fields;
  while (!form.empty()) {
    const auto [pair, rest] = split(form, '&');
    const auto [raw_name, raw_value] = split(pair, '=');
    const auto name = decode(raw_name, true);
    const auto value = decode(raw_value, true);
    if (!name || !value) return std::nullopt;
    fields.push_back({lower_case(*name), *value});
    form = rest;
  }
  return fields;
}

}  // namespace sluice::lake

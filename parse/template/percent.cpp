#include "parse/template/percent.h"

#include <boost/url/encode.hpp>
#include <boost/url/pct_string_view.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>

namespace sluice::parse::templates {

namespace urls = boost::urls;

bool is_unreserved(char byte) {
  return urls::unreserved_chars(byte);
}

std::string_view percent_encoded(std::string_view text, bool (*is_plain)(char), Arena& arena) {
  const auto plain = [is_plain](char byte) { return is_plain(byte); };
  const std::size_t size = urls::encoded_size(text, plain);
  if (size == text.size()) return text;
  char* const out = arena.allocate(size);
  return {out, urls::encode(out, size, text, plain)};
}

std::string percent_decoded(std::string_view text) {
  const auto checked = urls::make_pct_string_view(text);
  return checked ? checked->decode() : std::string(text);
}

}  // namespace sluice::parse::templates

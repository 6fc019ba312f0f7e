#include <unicode/utf8.h>

#include <array>
#include <charconv>
#include <iterator>
#include <string>
#include <utility>

#include <boost/algorithm/hex.hpp>
#include <boost/json/parse.hpp>
#include <fmt/core.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <simdjson.h>

#include "parse/json_text.h"
#include "parse/template/fault.h"
#include "parse/template/helpers/helper.h"
#include "parse/template/letters.h"
#include "parse/template/percent.h"

namespace sluice::parse::templates {
namespace {

constexpr std::size_t npos = std::string_view::npos;

const unsigned char* bytes_of(std::string_view text) {
  check_text_size(text.size());
  return reinterpret_cast<const unsigned char*>(text.data());
}

// A slash that comes of encoding or decoding is nobody's directory.
Value untrusted(const Call& call, std::string_view text) {
  return {call.arena().keep(text), Value::Kind::text, false};
}

// In the order of the usage lines.
enum class Spelling : std::uint8_t { base64, base64url, hex };

std::string spelled(std::string_view bytes, std::size_t choice) {
  std::string text;
  if (static_cast<Spelling>(choice) == Spelling::hex) {
    boost::algorithm::hex_lower(bytes, std::back_inserter(text));
    return text;
  }
  text.resize((bytes.size() + 2) / 3 * 4);
  EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()), bytes_of(bytes),
                  static_cast<int>(bytes.size()));
  if (static_cast<Spelling>(choice) == Spelling::base64url) {
    std::ranges::replace(text, '+', '-');
    std::ranges::replace(text, '/', '_');
    std::erase(text, '=');
  }
  return text;
}

// Takes either alphabet, with or without padding. The text is left out of the message: it may be a
// key.
std::string from_base64(std::string_view given) {
  std::string text(given.substr(0, given.find_last_not_of("= \r\n") + 1));
  std::erase_if(text, [](char byte) { return white_space.find(byte) != npos; });
  std::ranges::replace(text, '-', '+');
  std::ranges::replace(text, '_', '/');
  const std::size_t letters = text.size();
  text.resize((letters + 3) / 4 * 4, 'A');
  std::string bytes(text.size(), '\0');
  if (letters % 4 == 1 || text.find('=') != npos ||
      EVP_DecodeBlock(reinterpret_cast<unsigned char*>(bytes.data()), bytes_of(text),
                      static_cast<int>(text.size())) < 0) {
    throw Fault("the value is not Base64");
  }
  bytes.resize(letters * 3 / 4);
  return bytes;
}

std::string from_hex(std::string_view text) try {
  return boost::algorithm::unhex(std::string(text));
} catch (const boost::algorithm::hex_decode_error&) {
  throw Fault("the value is not hexadecimal");
}

Value decoded_text(const Call& call, std::string_view bytes) {
  if (!is_utf8(bytes)) throw Fault("the decoded bytes are not UTF-8 text; keep the value encoded");
  return untrusted(call, bytes);
}

Value base64_decode(const Call& call) {
  const std::string bytes = from_base64(call.text(0));
  return call.choice(1) == 0
             ? decoded_text(call, bytes)
             : untrusted(call, spelled(bytes, static_cast<std::size_t>(Spelling::hex)));
}

const EVP_MD* algorithm_of(const Call& call) {
  // Fetched once, since OpenSSL would otherwise look it up under a lock at each use.
  static const std::array algorithms = {
      EVP_MD_fetch(nullptr, "MD5", nullptr),    EVP_MD_fetch(nullptr, "SHA1", nullptr),
      EVP_MD_fetch(nullptr, "SHA224", nullptr), EVP_MD_fetch(nullptr, "SHA256", nullptr),
      EVP_MD_fetch(nullptr, "SHA384", nullptr), EVP_MD_fetch(nullptr, "SHA512", nullptr)};
  const EVP_MD* const algorithm = algorithms[call.choice(0)];
  if (algorithm == nullptr) throw Fault("OpenSSL here does not offer this algorithm; try sha256");
  return algorithm;
}

struct Digest {
  std::array<unsigned char, EVP_MAX_MD_SIZE> bytes{};
  unsigned size = 0;

  Value value(const Call& call, std::size_t choice) const {
    if (size == 0) throw Fault("OpenSSL could not compute the digest");
    return untrusted(call, spelled({reinterpret_cast<const char*>(bytes.data()), size}, choice));
  }
};

Value hash(const Call& call) {
  const std::string_view text = call.text(2);
  Digest digest;
  EVP_Digest(text.data(), text.size(), digest.bytes.data(), &digest.size, algorithm_of(call),
             nullptr);
  return digest.value(call, call.choice(1));
}

Value hmac(const Call& call) {
  if (call[1].is_blank()) throw Fault("the key is missing or empty");
  std::string key(call.text(1));
  if (const std::size_t spelling = call.choice(4); spelling != 0) {
    key = spelling == 1 ? from_base64(key) : from_hex(key);
  }
  const std::string_view text = call.text(3);
  Digest digest;
  HMAC(algorithm_of(call), key.data(), static_cast<int>(key.size()), bytes_of(text), text.size(),
       digest.bytes.data(), &digest.size);
  return digest.value(call, call.choice(2));
}

// The first five are also written.
constexpr std::array<std::pair<std::string_view, std::string_view>, 7> entities = {
    {{"&", "&amp;"},
     {"<", "&lt;"},
     {">", "&gt;"},
     {"\"", "&quot;"},
     {"'", "&#39;"},
     {"'", "&apos;"},
     {"\u00a0", "&nbsp;"}}};

Value html_encode(const Call& call) {
  std::string out;
  for (const char byte : call.text(0)) {
    const std::size_t index = std::string_view("&<>\"'").find(byte);
    out += index == npos ? std::string_view(&byte, 1) : entities[index].second;
  }
  return call.copy(out);
}

// Appends what &#233; or &#xE9; stands for. Returns its length, or zero if `text` starts otherwise.
std::size_t append_numbered(std::string& out, std::string_view text) {
  if (!text.starts_with("&#")) return 0;
  const bool is_hex = text.starts_with("&#x") || text.starts_with("&#X");
  std::uint32_t character = 0;
  const auto [end, error] =
      std::from_chars(text.begin() + (is_hex ? 3 : 2), text.end(), character, is_hex ? 16 : 10);
  const bool is_character = U_IS_UNICODE_CHAR(character);
  if (error != std::errc() || end == text.end() || *end != ';' || !is_character) return 0;
  std::array<char, U8_MAX_LENGTH> bytes{};
  std::size_t count = 0;
  U8_APPEND_UNSAFE(bytes, count, character);
  out.append(bytes.data(), count);
  return static_cast<std::size_t>(end + 1 - text.begin());
}

Value html_decode(const Call& call) {
  std::string out;
  std::string_view text = call.text(0);
  for (std::size_t at = 0; (at = text.find('&')) != npos;) {
    out += text.substr(0, at);
    text.remove_prefix(at);
    const auto named = std::ranges::find_if(
        entities, [&](const auto& entity) { return text.starts_with(entity.second); });
    const std::size_t size =
        named != entities.end() ? named->second.size() : append_numbered(out, text);
    if (named != entities.end()) out += named->first;
    if (size == 0) out += '&';
    text.remove_prefix(std::max<std::size_t>(size, 1));
  }
  return untrusted(call, out.append(text));
}

Value json_encode(const Call& call) {
  const std::string json = json_string(call[0].text);
  return call.copy(std::string_view(json).substr(1, json.size() - 2));
}

Value json_serialize(const Call& call) {
  std::string json;
  append_json(json, call[0]);
  char* const out = call.arena().allocate(json.size());
  std::size_t size = 0;
  if (simdjson::minify(json.data(), json.size(), out, size) != simdjson::SUCCESS)
    return call.copy(json);
  return call.view({out, size});
}

Value json_parse(const Call& call) {
  if (call[0].kind != Value::Kind::text || call[0].is_blank()) return call[0];
  const std::string_view json = call.arena().keep(trimmed(call[0].text));
  // Only to check it: the value stays a text, so that its numbers keep their digits.
  boost::json::error_code error;
  boost::json::parse(json, error);
  if (error) throw Fault(fmt::format("{} is not JSON: {}", excerpt(json), error.message()));
  return json_value(json, call[0].is_trusted, call.arena());
}

Value strip_protocol(const Call& call) {
  const std::string_view url = call.text(0);
  const std::size_t end = url.find_first_of(":/?#");
  return call.view(end != npos && url.substr(end).starts_with("://") ? url.substr(end + 1) : url);
}

constexpr std::array helpers = {
    Helper{"base64Encode text [utf8|base64url|hex]",
           [](const Call& call) { return untrusted(call, spelled(call.text(0), call.choice(1))); }},
    Helper{"base64Decode text [utf8|hex]", base64_decode},
    Helper{"encodeURI text",
           [](const Call& call) {
             return call.view(percent_encoded(call.text(0), is_unreserved, call.arena()));
           }},
    Helper{"decodeURI text",
           [](const Call& call) { return decoded_text(call, percent_decoded(call.text(0))); }},
    Helper{"htmlEncode text", html_encode},
    Helper{"htmlDecode text", html_decode},
    Helper{"jsonEncode text", json_encode},
    Helper{"jsonSerialize value", json_serialize},
    Helper{"jsonStringify value", json_serialize},
    Helper{"jsonParse text", json_parse},
    Helper{"stripProtocol url", strip_protocol},
    Helper{
        "stripQuerystring url",
        [](const Call& call) { return call.view(call.text(0).substr(0, call.text(0).find('?'))); }},
    Helper{"hash md5|sha1|sha224|sha256|sha384|sha512 base64|base64url|hex text", hash},
    Helper{"hmac md5|sha1|sha224|sha256|sha384|sha512 key base64|base64url|hex text "
           "[utf8|base64|hex]",
           hmac},
};

}  // namespace

std::span<const Helper> encoding_helpers() {
  return helpers;
}

}  // namespace sluice::parse::templates

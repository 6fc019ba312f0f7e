#include "parse/file_type.h"

#include <algorithm>
#include <array>
#include <string>

#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/core.h>

#include "parse/format_error.h"
#include "parse/jsonl/grammar.h"

namespace sluice::parse {
namespace {

using namespace std::string_view_literals;

struct Signature {
  std::string_view leading_bytes;
  std::string_view format;
};

constexpr std::array certain_signatures{
    Signature{"PK\x03\x04", "a zip archive or an Excel workbook"},
    Signature{"PAR1\x15", "a Parquet file"},
    Signature{"Obj\x01", "an Avro file"},
    Signature{"\xfd\x37\x7a\x58\x5a", "compressed with xz"},
    Signature{"-----BEGIN PGP", "an OpenPGP message"},
    Signature{"%PDF-", "a PDF document"},
    Signature{"<?xml", "XML"},
    Signature{"<!DOCTYPE", "an HTML page or XML"},
    Signature{"<!doctype", "an HTML page"},
};

constexpr std::array text_signatures{
    Signature{"<", "XML or HTML"}, Signature{"ISA*", "X12"},     Signature{"ISA|", "X12"},
    Signature{"UNA:", "EDIFACT"},  Signature{"UNB+", "EDIFACT"},
};

constexpr std::array compression_extensions{"gz"sv, "gzip"sv, "zst"sv, "zstd"sv};
constexpr std::array csv_extensions{"csv"sv, "tsv"sv, "psv"sv, "tab"sv};
constexpr std::array jsonl_extensions{"jsonl"sv, "ndjson"sv};
constexpr std::array prose_extensions{"md"sv, "html"sv, "yaml"sv, "yml"sv,
                                      "py"sv, "sh"sv,   "sql"sv,  "ipynb"sv};

bool is_one_of(std::string_view extension, std::span<const std::string_view> extensions) {
  return std::ranges::find(extensions, extension) != extensions.end();
}

// In lower case, and looking past those of compression.
std::string extension_of(std::string_view name) {
  name.remove_prefix(name.rfind('/') + 1);
  for (std::size_t dot = name.rfind('.'); dot != std::string_view::npos; dot = name.rfind('.')) {
    std::string extension(name.substr(dot + 1));
    boost::algorithm::to_lower(extension);
    if (!is_one_of(extension, compression_extensions)) return extension;
    name = name.substr(0, dot);
  }
  return {};
}

[[noreturn]] void refuse(std::string_view format) {
  throw FormatError(fmt::format(
      "the file is {}; Sluice reads CSV and JSON Lines, plain or compressed with gzip or zstd, so "
      "convert it or move it out of the source",
      format));
}

void refuse_any(std::string_view sample, std::span<const Signature> signatures) {
  for (const Signature& signature : signatures) {
    if (sample.starts_with(signature.leading_bytes)) refuse(signature.format);
  }
}

// Not so a header such as [id],[name].
bool starts_like_json(std::string_view text) {
  if (!text.starts_with('{') && !text.starts_with('[')) return false;
  const std::size_t next = text.find_first_not_of(" \t\r\n", 1);
  return text.find_first_of("{[]}\"", 1) == next ||
         !jsonl::find_syntax_fault(text.substr(0, text.find('\n')));
}

// A root array, or a value laid out over several lines, is a document and not JSON Lines.
bool is_json_document(std::string_view text) {
  const std::size_t end = text.find('\n');
  const bool more_lines = text.find_first_not_of(" \t\r\n", end) != std::string_view::npos;
  if (!more_lines) return text.starts_with('[');
  // The first line may simply be a bad one, so the second has a say too.
  const std::string_view second = text.substr(end + 1, text.find('\n', end + 1) - end - 1);
  return jsonl::find_syntax_fault(text.substr(0, end)) &&
         (text.starts_with('[') || !second.starts_with('{') || jsonl::find_syntax_fault(second));
}

}  // namespace

void require_text(std::string_view sample) {
  refuse_any(sample, certain_signatures);
  if (sample.starts_with("BZh") && sample.find("1AY&SY") == 4) refuse("compressed with bzip2");
  if (sample.starts_with("\xff\xfe") || sample.starts_with("\xfe\xff")) {
    throw FormatError("the file is UTF-16; save or convert it as UTF-8");
  }
  if (sample.substr(0, std::min<std::size_t>(sample.find('\n'), 512)).find('\0') !=
      std::string_view::npos) {
    refuse("binary, or text in UTF-16");
  }
}

FileType detect_type(std::string_view name, std::string_view sample) {
  const std::string extension = extension_of(name);
  if (is_one_of(extension, prose_extensions))
    refuse(fmt::format("not data, by its ending .{}", extension));
  sample.remove_prefix(std::min(sample.find_first_not_of(" \t\r\n"), sample.size()));
  const std::string_view first_line = sample.substr(0, sample.find_first_of("\r\n"));

  const bool named_lines = is_one_of(extension, jsonl_extensions);
  if (is_one_of(extension, csv_extensions)) {
    const bool is_misnamed = first_line.starts_with("{\"") && !jsonl::find_syntax_fault(first_line);
    return is_misnamed ? FileType::jsonl : FileType::csv;
  }
  if (named_lines || extension == "json" || starts_like_json(sample)) {
    if (named_lines ? first_line == "[" || first_line == "{" : is_json_document(sample)) {
      refuse("a JSON document (--type jsonl reads it line by line)");
    }
    return FileType::jsonl;
  }
  refuse_any(sample, text_signatures);
  return FileType::csv;
}

std::optional<char> delimiter_in_name(std::string_view name) {
  const std::string extension = extension_of(name);
  if (extension == "tsv" || extension == "tab") return '\t';
  return extension == "psv" ? std::optional('|') : std::nullopt;
}

bool has_data_extension(std::string_view name) {
  const std::string extension = extension_of(name);
  return is_one_of(extension, csv_extensions) || is_one_of(extension, jsonl_extensions) ||
         extension == "json" || extension == "txt";
}

}  // namespace sluice::parse

#include "parse/file_type.h"

#include <algorithm>
#include <initializer_list>
#include <string>

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <fmt/core.h>

#include "parse/archive/tar.h"
#include "parse/edi/reader.h"
#include "parse/format_error.h"
#include "parse/jsonl/grammar.h"
#include "parse/lines.h"
#include "parse/pgp/framing.h"

namespace sluice::parse {
namespace {

using namespace std::string_view_literals;
using Words = std::initializer_list<std::string_view>;

constexpr std::size_t max_cover_lines = 10;
constexpr auto npos = std::string_view::npos;

struct Signature {
  std::string_view leading_bytes;
  std::string_view format;
};

constexpr std::array foreign_signatures{
    Signature{"\xd0\xcf\x11\xe0", "an old Excel workbook (.xls) or one with a password"},
    Signature{"7z\xbc\xaf", "a 7-Zip archive"},
    Signature{"Rar!\x1a", "a RAR archive"},
    Signature{"\x04\x22\x4d\x18", "compressed with LZ4"},
    Signature{"\xff\x06\0\0sNaPpY"sv, "compressed with Snappy"},
    Signature{"\x1f\x9d", "compressed with Unix compress"},
    Signature{"ARROW1\0"sv, "an Arrow file"},
    Signature{"SQLite format 3", "an SQLite database"},
    Signature{"%PDF-", "a PDF document"},
    Signature{"\x89PNG", "a picture"},
    Signature{"\xff\xd8\xff", "a picture"},
    Signature{"-----BEGIN ", "a key, a certificate or a signature"},
};

bool is_one_of(std::string_view word, Words words) {
  return std::ranges::find(words, word) != words.end();
}

std::optional<Layer> layer_named(std::string_view extension) {
  if (is_one_of(extension, {"gz", "gzip", "tgz"})) return Layer::gzip;
  if (is_one_of(extension, {"zst", "zstd"})) return Layer::zstd;
  if (is_one_of(extension, {"bz2", "bzip2"})) return Layer::bzip2;
  if (is_one_of(extension, {"pgp", "gpg", "asc"})) return Layer::pgp;
  if (extension == "xz") return Layer::xz;
  if (extension == "zip") return Layer::zip;
  return extension == "tar" ? std::optional(Layer::tar) : std::nullopt;
}

std::string extension_of(std::string_view name) {
  std::string extension = last_extension(name);
  while (layer_named(extension) && !is_one_of(extension, {"zip", "tar", "tgz"})) {
    name.remove_suffix(extension.size() + 1);
    extension = last_extension(name);
  }
  return extension;
}

std::optional<FileType> named_type(std::string_view extension) {
  if (is_one_of(extension, {"tsv", "psv", "tab"})) return FileType::csv;
  if (extension == "ndjson") return FileType::jsonl;
  if (extension == "xlsm") return FileType::xlsx;
  const auto* const found = std::ranges::find(file_type_names, extension);
  if (found == file_type_names.end()) return std::nullopt;
  return static_cast<FileType>(found - file_type_names.begin());
}

[[noreturn]] void refuse(std::string_view format) {
  throw FormatError(fmt::format(
      "the file is {}, which Sluice does not read; convert it, or move it out of the source",
      format));
}

[[noreturn]] void refuse_text_above_pgp() {
  throw FormatError("line 1 is text above an OpenPGP message; remove all before -----BEGIN PGP");
}

void require_text(std::string_view name, std::string_view sample) {
  if (sample.substr(0, std::min<std::size_t>(sample.find('\n'), 512)).find('\0') == npos) return;
  if (extension_of(name) == "orc") refuse("an ORC file");
  throw FormatError(fmt::format(
      "byte {} is zero, so the file is binary, or text in an encoding such as UTF-16; pass "
      "--encoding utf-16le or utf-16be, or move it out of the source",
      sample.find('\0') + 1));
}

// Not so a header such as [id],[name].
bool starts_like_json(std::string_view text) {
  if (!text.starts_with('{') && !text.starts_with('[')) return false;
  const std::size_t next = text.find_first_not_of(" \t\r\n", 1);
  const std::string_view first_line = text.substr(0, text.find('\n'));
  const auto fault = jsonl::find_syntax_fault(first_line);
  return text.find_first_of("{[]}\"", 1) == next || !fault || fault->offset == first_line.size();
}

// Not so a header such as <TICKER>,<DATE>.
bool starts_like_xml(std::string_view text) {
  const std::size_t tag_end = text.find('>');
  return text.starts_with('<') &&
         (tag_end == npos || text.find_first_of(",;|\t", tag_end) != tag_end + 1 ||
          text.find("</") != npos);
}

// A root array, or a value laid out over several lines, is a document and not JSON Lines.
bool is_json_document(std::string_view text) {
  const std::size_t end = text.find('\n');
  if (text.find_first_not_of(" \t\r\n", end) == npos) return true;
  const std::string_view first = text.substr(0, end);
  const auto fault = jsonl::find_syntax_fault(first);
  // The first line may simply be a bad one, so the second has a say too.
  const std::string_view second = text.substr(end + 1, text.find('\n', end + 1) - end - 1);
  return fault && (text.starts_with('[') || fault->offset == first.size() ||
                   !second.starts_with('{') || jsonl::find_syntax_fault(second));
}

// Read as CSV, such a file would lose its first record to the header.
bool looks_fixed(std::string_view text) {
  const std::size_t width = find_line_break(text, 0);
  const std::string_view first = text.substr(0, width);
  if (width < 20 || first.find("  ") == npos || first.find_first_of(",;|\t") != npos) return false;
  const std::size_t second = after_line_break(text, 0).value_or(text.size());
  return second == text.size() || text.substr(second, width).find_first_of(",;|\t") == npos;
}

FileType guess_text_type(std::string_view name, std::string_view text, const ReadOptions& options) {
  const std::string extension = extension_of(name);
  if (is_one_of(extension, {"md", "html", "htm", "yaml", "yml", "py", "sh", "sql", "ipynb"})) {
    refuse(fmt::format("not data, by its ending .{}", extension));
  }
  if (const auto standard = edi::recognise(text)) return *standard;
  require_text(name, text);
  const std::string_view first_line = text.substr(0, text.find_first_of("\r\n"));
  for (const std::string_view start : {"<!doctype html", "<html"}) {
    if (extension != "xml" && boost::algorithm::istarts_with(text, start)) refuse("an HTML page");
  }
  if (text.starts_with("<?xml")) return FileType::xml;

  const std::optional<FileType> named = named_type(extension);
  if (named == FileType::csv) {
    if (text.starts_with("[{\"")) return FileType::json;
    const bool is_misnamed = first_line.starts_with("{\"") && !jsonl::find_syntax_fault(first_line);
    return is_misnamed ? FileType::jsonl : FileType::csv;
  }
  if (named == FileType::jsonl) {
    return first_line == "[" || first_line == "{" ? FileType::json : FileType::jsonl;
  }
  if (named == FileType::json || (!named && starts_like_json(text))) {
    // Spark writes an empty part for an empty partition.
    const bool is_empty_part =
        text.empty() && name.substr(name.rfind('/') + 1).starts_with("part-");
    return is_json_document(text) && !is_empty_part ? FileType::json : FileType::jsonl;
  }
  if (named && named != FileType::xlsx) return *named;
  if (is_one_of(extension, {"edi", "edf"})) return FileType::x12;
  if (starts_like_xml(text)) return FileType::xml;
  // A mailbox or a mail program may have put some lines on top.
  for (std::size_t line = 0, start = 0; line < max_cover_lines; ++line) {
    start = after_line_break(text, start).value_or(text.size());
    const std::string_view below = text.substr(start);
    if (below.starts_with("-----BEGIN PGP MESSAGE-")) refuse_text_above_pgp();
    if (!is_one_of(below.substr(0, 3), {"ISA", "UNA", "UNB"})) continue;
    if (const auto standard = edi::recognise(below)) return *standard;
  }
  if (named) {
    throw FormatError(
        "the file is named as a workbook but is not one; have it written again, or "
        "say what it is with --type");
  }
  if (options.layout) return FileType::fixed;
  if (options.dialect.delimiter.empty() && !options.skip_rows && options.has_header &&
      looks_fixed(text)) {
    throw FormatError(
        "line 1 has padded columns and no delimiter; describe them with --layout, "
        "or pass --type csv to read it as delimited text");
  }
  return FileType::csv;
}

}  // namespace

std::optional<Layer> outer_layer(std::string_view name, std::string_view head) {
  if (head.starts_with("\x1f\x8b")) return Layer::gzip;
  // A data frame, or the skippable frame that parallel compressors write first.
  if (head.starts_with("\x28\xb5\x2f\xfd") ||
      (head.size() >= 4 && (head[0] & 0xf0) == 0x50 && head.substr(1, 3) == "\x2a\x4d\x18")) {
    return Layer::zstd;
  }
  // A level follows, and then the mark of a block or of the end.
  if (head.starts_with("BZh") && head.size() >= 4 && head[3] >= '1' && head[3] <= '9' &&
      ("1AY&SY"sv.starts_with(head.substr(4, 6)) || head.substr(4).starts_with('\x17'))) {
    return Layer::bzip2;
  }
  if (head.starts_with("\xfd\x37\x7a\x58")) return Layer::xz;
  if (head.starts_with("PK") && is_one_of(head.substr(2, 2), {"\3\4", "\5\6", "\7\10"})) {
    return Layer::zip;
  }
  if (tar::starts_with_header(head)) return Layer::tar;
  if (pgp::starts_message(head)) return Layer::pgp;
  // An empty or cut tar file has no header to know it by.
  const bool is_named_tar = is_one_of(extension_of(name), {"tar", "tgz"});
  return is_named_tar && head.find('\0') != npos ? std::optional(Layer::tar) : std::nullopt;
}

std::string_view name_of(Layer layer) {
  constexpr std::array names{"gzip", "zstd", "bzip2", "xz", "OpenPGP", "zip", "tar"};
  return names[static_cast<std::size_t>(layer)];
}

std::string last_extension(std::string_view name) {
  const std::size_t dot = name.find_last_of("./");
  if (dot == npos || name[dot] == '/') return {};
  return boost::algorithm::to_lower_copy(std::string(name.substr(dot + 1)));
}

std::optional<Layer> layer_in_name(std::string_view name) {
  return layer_named(last_extension(name));
}

std::string name_inside_layer(std::string_view name) {
  return std::string(name.substr(0, name.rfind('.'))) +
         (last_extension(name) == "tgz" ? ".tar" : "");
}

void refuse_broken_layer(std::string_view name, std::string_view head) {
  const std::string extension = last_extension(name);
  if (head.size() < 4 || "-----BEGIN PGP MESSAGE-"sv.starts_with(head)) {
    throw FormatError(fmt::format(
        "the .{} file is cut short (near byte {}); have the file written or uploaded again",
        extension, head.size()));
  }
  if (head.find("\n-----BEGIN PGP ") != npos) refuse_text_above_pgp();
}

void require_type(FileType found, std::optional<FileType> asked) {
  if (!asked || asked == found) return;
  throw FormatError(
      fmt::format("the file is {} and not {}; leave --type out", name_of(found), name_of(*asked)));
}

std::optional<FileType> binary_type(std::string_view name, std::string_view head,
                                    std::optional<FileType> asked) {
  const std::optional<FileType> claimed = asked ? asked : named_type(extension_of(name));
  std::optional<FileType> found;
  if (head.starts_with("Obj\x01")) found = FileType::avro;
  // The letters alone could be the name of a column.
  if (is_one_of(head.substr(0, 4), {"PAR1", "PARE"}) &&
      std::ranges::any_of(head.substr(0, 12), [](unsigned char byte) {
        return byte < ' ' && byte != '\t' && !is_line_break(static_cast<char>(byte));
      })) {
    found = FileType::parquet;
  }
  if (found) {
    require_type(*found, asked);
    return found;
  }
  for (const Signature& signature : foreign_signatures) {
    if (head.starts_with(signature.leading_bytes)) refuse(signature.format);
  }
  if (asked == FileType::xlsx) throw FormatError("the file is not a workbook; leave --type out");
  return claimed == FileType::avro || claimed == FileType::parquet ? claimed : std::nullopt;
}

FileType text_type(std::string_view name, std::string_view sample, const ReadOptions& options) {
  if (options.type != FileType::x12 && options.type) require_text(name, sample);
  const std::string_view text =
      sample.substr(std::min(sample.find_first_not_of(" \t\r\n"), sample.size()));
  const FileType type = options.type ? *options.type : guess_text_type(name, text, options);
  if (type == FileType::fixed && !options.layout) {
    throw FormatError("a fixed-width file needs a layout; give one with --layout");
  }
  // A path is followed into each line, unless there is none.
  const bool has_path = !options.json_path.empty() && !text.empty();
  return type == FileType::jsonl && has_path ? FileType::json : type;
}

bool suggests_ranges(std::string_view name) {
  return is_one_of(last_extension(name), {"parquet", "zip", "xlsx", "xlsm"});
}

std::optional<char> delimiter_in_name(std::string_view name) {
  const std::string extension = extension_of(name);
  if (extension == "tsv" || extension == "tab") return '\t';
  return extension == "psv" ? std::optional('|') : std::nullopt;
}

bool has_data_extension(std::string_view name) {
  const std::string extension = extension_of(name);
  // Spark's output is a directory with a name such as sales.parquet.
  return (named_type(extension) && !is_one_of(extension, {"parquet", "avro"})) ||
         is_one_of(extension, {"txt", "edi", "zip", "tar", "tgz"});
}

}  // namespace sluice::parse

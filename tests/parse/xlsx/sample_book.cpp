#include "tests/parse/xlsx/sample_book.h"

#include <fmt/core.h>
#include <zlib.h>

namespace sluice::test {
namespace {

std::string little_endian(std::uint64_t number, std::size_t size) {
  return {reinterpret_cast<const char*>(&number), size};
}

bool starts_with_digit(const std::string& text) {
  return text.find_first_of("0123456789") == 0;
}

}  // namespace

SampleBook::SampleBook(const std::string& rows, const std::string& shared_strings) {
  parts["_rels/.rels"] = "<Relationships>" +
                         relationship("r1", "officeDocument", "xl/workbook.xml") +
                         "</Relationships>";
  parts["xl/_rels/workbook.xml.rels"] =
      "<Relationships>" + relationship("r1", "worksheet", "sheet.xml") +
      relationship("r2", "styles", "styles.xml") +
      relationship("r3", "sharedStrings", "strings.xml") + "</Relationships>";
  parts["xl/workbook.xml"] = "<workbook><sheets><sheet name='Data' r:id='r1'/></sheets></workbook>";
  parts["xl/sheet.xml"] = sheet_part(rows);
  if (!shared_strings.empty()) parts["xl/strings.xml"] = "<sst>" + shared_strings + "</sst>";
}

SampleBook& SampleBook::with_formats(const Lines& formats) {
  std::string codes;
  std::string styles = "<xf numFmtId='0'/>";
  int next_id = 164;
  for (const std::string& format : formats) {
    const bool is_id = format.find_first_not_of("0123456789") == std::string::npos;
    if (!is_id) codes += fmt::format("<numFmt numFmtId='{}' formatCode='{}'/>", next_id, format);
    styles += fmt::format("<xf numFmtId='{}'/>", is_id ? format : std::to_string(next_id++));
  }
  // Only the formats in numFmts and the styles in cellXfs count.
  parts["xl/styles.xml"] = fmt::format(
      "<styleSheet><numFmts>{}</numFmts><cellStyleXfs><xf numFmtId='14'/></cellStyleXfs>"
      "<cellXfs>{}</cellXfs><dxfs><dxf><numFmt numFmtId='0' formatCode='d'/></dxf></dxfs>"
      "</styleSheet>",
      codes, styles);
  return *this;
}

std::string SampleBook::zipped() const {
  std::string members;
  std::string directory;
  for (const auto& [name, bytes] : parts) {
    const auto crc = crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
    const std::string facts = little_endian(20, 2) + little_endian(0, 8) + little_endian(crc, 4) +
                              little_endian(bytes.size(), 4) + little_endian(bytes.size(), 4) +
                              little_endian(name.size(), 4);
    directory.append("PK\1\2").append(little_endian(20, 2)).append(facts).append(10, '\0');
    directory.append(little_endian(members.size(), 4)).append(name);
    members.append("PK\3\4").append(facts).append(name).append(bytes);
  }
  const std::string count = little_endian(parts.size(), 2);
  return members + directory + "PK\5\6" + little_endian(0, 4) + count + count +
         little_endian(directory.size(), 4) + little_endian(members.size(), 6);
}

std::string sheet_part(const std::string& rows) {
  return "<worksheet><dimension ref='A1'/><sheetData>" + rows + "</sheetData></worksheet>";
}

std::string relationship(const std::string& id, const std::string& type,
                         const std::string& target) {
  return fmt::format(
      "<Relationship Id='{}' Target='{}' "
      "Type='http://schemas.openxmlformats.org/officeDocument/2006/relationships/{}'/>",
      id, target, type);
}

std::string rows_of(const std::vector<Lines>& grid) {
  std::string rows;
  for (std::size_t row = 1; row <= grid.size(); ++row) {
    if (grid[row - 1].empty()) continue;
    rows += fmt::format("<row r=\"{}\">", row);
    char column = 'A';
    for (const std::string& cell : grid[row - 1]) {
      if (starts_with_digit(cell)) {
        rows += fmt::format("<c r=\"{}{}\"><v>{}</v></c>", column, row, cell);
      } else if (!cell.empty()) {
        rows +=
            fmt::format(R"(<c r="{}{}" t="inlineStr"><is><t>{}</t></is></c>)", column, row, cell);
      }
      ++column;
    }
    rows += "</row>";
  }
  return rows;
}

How as_xlsx(bool has_header) {
  How how;
  how.name = "book.xlsx";
  how.options.type = parse::FileType::xlsx;
  how.options.has_header = has_header;
  how.chunk_bytes = how.batch_bytes = 64 << 10;
  return how;
}

Reading read_book(const SampleBook& book, const How& how) {
  const std::string file = book.zipped();
  Reading whole = read_text(file, how);
  How small = how;
  small.description = nullptr;
  small.chunk_bytes = small.batch_bytes = 97;
  small.arrival_bytes = 61;
  EXPECT_EQ(read_text(file, small), whole);
  return whole;
}

}  // namespace sluice::test

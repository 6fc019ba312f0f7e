#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "parse/archive/zip.h"
#include "parse/file_type.h"
#include "parse/lookahead.h"
#include "parse/piece.h"

namespace sluice::parse {

// One file of records: the stored file with its layers off, or a member of an archive.
struct Document {
  std::string member;  // Its path in the archive, such as in.zip!/a.csv; empty if there is none.
  std::vector<Layer> layers;  // From the outside in.
  std::string encoding;       // Empty if nothing named one.
  FileType type = FileType::csv;
  bool has_fixed_columns = false;  // Every record has the same keys.

  // What `pieces` reads from.
  std::shared_ptr<RandomAccess> bytes;
  std::optional<zip::Archive> workbook;

  // It has one of these two.
  std::unique_ptr<const RecordReader> reader;
  std::unique_ptr<PieceSource> pieces;

  // With `reader`: what lies above the first record.
  std::uint64_t lines_above_body = 0;
  std::uint64_t title_lines = 0;
  bool is_stored_text = false;  // The reader could be given any range of the file as it is.
  Description description;

  // The start of the text, kept only on request.
  std::string sample;

  std::uint64_t lines_skipped_as_title() const {
    return pieces ? pieces->title_lines() : title_lines;
  }
};

// Finds out how a text is read, and sets up `document`. Returns the text below any header, if the
// document has a `reader` for it. May suspend. Throws FormatError.
std::unique_ptr<Lookahead> open_text_document(Document& document, std::string_view name,
                                              std::unique_ptr<Lookahead> input,
                                              const ReadContext& context, bool keeps_sample);

}  // namespace sluice::parse

#include "parse/xlsx/reader.h"

#include <algorithm>
#include <optional>
#include <span>
#include <utility>

#include <fmt/core.h>

#include "parse/format_error.h"
#include "parse/xlsx/columns.h"
#include "parse/xlsx/row.h"
#include "parse/xlsx/table_start.h"
#include "parse/xlsx/values.h"
#include "parse/xlsx/workbook.h"

namespace sluice::parse::xlsx {
namespace {

// The rows that decide how many columns every record has. The size that a sheet states is too often
// wrong.
constexpr std::size_t sample_bytes = 256 << 10;

struct RowSpan {
  std::uint32_t offset;
  std::uint32_t size;  // 0 for a row that is known to be blank.
  std::uint32_t number;
};

// What is the same for every piece of a sheet.
struct Table {
  CellContext cells;
  Columns columns;
};

class Rows final : public Piece {
 public:
  Rows(const Table& table, xml::Slice slice, std::vector<RowSpan> spans, std::uint64_t row_above,
       Notes notes = {})
      : table_(table),
        slice_(std::move(slice)),
        spans_(std::move(spans)),
        row_above_(row_above),
        notes_(notes) {}

  bool read(Batch& batch) override {
    Row row(table_.cells);
    for (; next_ < spans_.size(); ++next_) {
      const RowSpan& span = spans_[next_];
      if (span.size > 0) row.read(slice_, span.offset, span.number);
      if (span.size == 0 || row.is_blank()) {
        ++notes_.blank_lines;
      } else if (!deliver(row, span, batch)) {
        return false;
      }
      if (span.size > 0 && row.lacks_result()) ++notes_.uncalculated_rows;
      // A sheet leaves out most of its blank rows.
      if (span.number > row_above_) notes_.blank_lines += span.number - row_above_ - 1;
      row_above_ = std::max<std::uint64_t>(row_above_, span.number);
    }
    batch.note(notes_);
    return true;
  }

  std::size_t footprint() const override { return slice_.text.size(); }

  std::uint64_t line() const override {
    return next_ < spans_.size() ? spans_[next_].number : row_above_ + 1;
  }

 private:
  bool deliver(const Row& row, const RowSpan& span, Batch& batch) const {
    const bool is_good = row.fault().empty();
    if (!batch.has_room(is_good ? table_.columns.capacity_for(row) : 0)) return false;
    if (is_good) {
      char* const begin = batch.text_tail();
      batch.set_line(span.number);
      batch.commit_record(static_cast<std::size_t>(table_.columns.write(row, begin) - begin));
    } else {
      batch.reject_at(span.number, row.fault(), slice_.text.view().substr(span.offset, span.size));
    }
    return true;
  }

  const Table& table_;
  xml::Slice slice_;
  std::vector<RowSpan> spans_;
  std::uint64_t row_above_;
  Notes notes_;
  std::size_t next_ = 0;
};

class SheetSource final : public PieceSource {
 public:
  SheetSource(zip::Archive& archive, const ReadContext& context)
      : context_(context),
        package_(archive, context.limits),
        workbook_(read_workbook(package_)),
        sheet_(workbook_.choose(context.options.sheet)),
        part_(package_.find(sheet_.part)),
        skipped_rows_(context.options.skip_rows.value_or(0)) {
    if (part_ == nullptr) {
      throw FormatError(fmt::format(
          "the workbook lists the sheet \"{}\" but does not hold it; have it saved again",
          sheet_.name));
    }
    for (const auto* part : {workbook_.styles, workbook_.shared_strings, part_}) {
      package_.expect(part);
    }
    CellContext& cells = table_.cells;
    if (workbook_.styles != nullptr) cells.meanings = read_styles(package_, *workbook_.styles);
    cells.counts_from_1904 = workbook_.counts_from_1904;
    cells.trims = context.options.trim;
    cells.max_row_bytes = context.limits.max_record_bytes;
  }

  std::unique_ptr<Piece> next(std::size_t json_bytes) override {
    if (!cutter_) return start();
    if (is_finished_) return nullptr;
    cutter_->refill(json_bytes);
    const std::size_t row_above = std::max<std::size_t>(furthest_row_, skipped_rows_);
    std::vector<RowSpan> spans;
    while (const auto span = next_row()) spans.push_back(*span);
    return std::make_unique<Rows>(table_, cutter_->cut(), std::move(spans), row_above);
  }

  std::size_t retained_bytes() const override {
    const CellContext& cells = table_.cells;
    if (cutter_) {
      return cutter_->retained_bytes() + cells.strings.retained_bytes() + cells.meanings.size() +
             table_.columns.retained_bytes();
    }
    const zip::Member* const strings = workbook_.shared_strings;
    return std::min<std::uint64_t>(2 * sample_bytes, 2 * part_->size) +
           (strings == nullptr ? 0 : SharedStrings::memory_for(*strings, context_.limits));
  }

  std::uint64_t title_lines() const override { return header_.title_rows + skipped_rows_; }

  void describe(Description& description) const override {
    description.facts.emplace_back("sheet", sheet_.name);
    if (workbook_.sheets.size() > 1) {
      description.facts.emplace_back("other sheets", workbook_.list_sheets(&sheet_));
    }
    if (workbook_.counts_from_1904) description.facts.emplace_back("dates", "counted from 1904");
    if (uncalculated_row_ != 0) {
      description.facts.emplace_back(
          "formulas", fmt::format("some were saved without a value and are null, first in row {}; "
                                  "a spreadsheet program works them out when it saves the file",
                                  uncalculated_row_));
    }
    description.flags.insert(description.flags.end(), {"--sheet", sheet_.name});
    if (header_.row == 0) return;
    description.facts.emplace_back("header", fmt::format("row {}", header_.row));
    description.flags.insert(description.flags.end(),
                             {"--skip-rows", std::to_string(header_.row - 1)});
  }

 private:
  // Nothing once the slice or the sheet is used up.
  std::optional<RowSpan> next_row() {
    using Event = xml::Cutter::Event;
    xml::Cutter& cutter = *cutter_;
    Event event = cutter.next();
    for (; event != Event::starved && event != Event::finished; event = cutter.next()) {
      if (event != Event::start || xml::local_name(cutter.tag().name) != "row" ||
          xml::local_name(cutter.parent()) != "sheetData") {
        continue;
      }
      const xml::Characters* const stated = cutter.tag().find("r");
      const auto number = stated == nullptr ? last_row_ + 1 : parse_index(stated->raw).value_or(0);
      if (number == 0) {
        cutter.fail("a row's number is not a whole number from 1", "have the file written again");
        continue;
      }
      const auto element = cutter.take();
      if (!element) continue;
      last_row_ = number;
      furthest_row_ = std::max(furthest_row_, number);
      if (number <= skipped_rows_) continue;
      return RowSpan{cutter.offset(), static_cast<std::uint32_t>(element->size()), number};
    }
    is_finished_ = event == Event::finished;
    return std::nullopt;
  }

  // Reads up to the end of the sample, which becomes the first piece.
  std::unique_ptr<Piece> start() {
    if (workbook_.shared_strings != nullptr) {
      table_.cells.strings.load(package_, *workbook_.shared_strings, context_);
    }
    cutter_.emplace(package_.open(*part_));
    xml::Slice sample;
    std::vector<RowSpan> spans;
    const TableStart table_start = read_sample(sample, spans);

    const ReadOptions& options = context_.options;
    if (options.has_header) header_ = table_start.find_header(!options.skip_rows);
    std::vector<std::string> names(table_start.width_from(std::max(header_.row, 1U)));
    if (header_.row != 0) {
      const auto header = std::ranges::find_if(
          spans, [&](const RowSpan& span) { return span.number == header_.row && span.size > 0; });
      read_names(sample, {spans.begin(), header + 1}, names);
      spans.erase(spans.begin(), header + 1);
    }
    // Without a header a column's name is its position, so none is left out.
    table_.columns =
        Columns(std::move(names), header_.row == 0 ? 0 : table_start.margin_from(header_.row));
    const auto row_above = std::max<std::size_t>(header_.row, skipped_rows_);
    Notes notes;
    const auto sheets = std::ranges::count(workbook_.sheets, true, &Sheet::has_cells);
    notes.other_sheets = static_cast<std::uint64_t>(sheets) - 1;
    return std::make_unique<Rows>(table_, std::move(sample), std::move(spans), row_above, notes);
  }

  TableStart read_sample(xml::Slice& sample, std::vector<RowSpan>& spans) {
    TableStart table_start;
    Row row(table_.cells);
    while (!is_finished_ &&
           sample.text.size() < (table_start.is_settled()
                                     ? sample_bytes
                                     : std::max(sample_bytes, table_.cells.max_row_bytes))) {
      const auto span = next_row();
      if (!span) {
        if (!is_finished_) cutter_->refill(sample_bytes / 4);
        continue;
      }
      const xml::Slice& slice = cutter_->slice();
      row.read(slice, span->offset, span->number);
      table_start.add(row, span->number);
      if (row.lacks_result() && uncalculated_row_ == 0) uncalculated_row_ = span->number;
      // Of a run of blank rows only the last is listed, and the gap stands for the others.
      const std::uint32_t size = row.is_blank() ? 0 : span->size;
      if (!spans.empty() && spans.back().size == 0 && size == 0) spans.pop_back();
      spans.push_back({static_cast<std::uint32_t>(sample.text.size()), size, span->number});
      sample.text.append(slice.text.view().substr(span->offset, size));
    }
    sample.end_at(sample.text.size());
    return table_start;
  }

  // `spans` end with the header. A row above it that cannot be read may be the true header.
  void read_names(const xml::Slice& sample, std::span<const RowSpan> spans,
                  std::vector<std::string>& names) const {
    Row row(table_.cells);
    for (const RowSpan& span : spans) {
      if (span.size > 0) row.read(sample, span.offset, span.number);
      if (row.fault().empty()) continue;
      throw FormatError(fmt::format("row {}, the header or a title: {}", span.number, row.fault()));
    }
    for (const Cell& cell : row.cells()) names[cell.column] = xml::trimmed(row.value(cell));
  }

  const ReadContext& context_;
  Package package_;
  Workbook workbook_;
  const Sheet& sheet_;
  const zip::Member* part_;
  std::size_t skipped_rows_;
  Table table_;
  TableStart::Header header_;
  std::optional<xml::Cutter> cutter_;
  std::uint32_t last_row_ = 0;
  std::uint32_t furthest_row_ = 0;
  std::uint32_t uncalculated_row_ = 0;  // The first in the sample.
  bool is_finished_ = false;
};

}  // namespace

std::unique_ptr<PieceSource> open(zip::Archive& archive, const ReadContext& context) {
  return std::make_unique<SheetSource>(archive, context);
}

}  // namespace sluice::parse::xlsx

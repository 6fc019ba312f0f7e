#include "parse/xml/reader.h"

#include <span>

#include <fmt/core.h>

#include "parse/format_error.h"
#include "parse/xml/census.h"
#include "parse/xml/cutter.h"
#include "parse/xml/path.h"
#include "parse/xml/record_writer.h"

namespace sluice::parse::xml {
namespace {

constexpr std::size_t max_listed_paths = 10;

// A record, or text that lies between records and would otherwise be lost.
struct Item {
  std::uint32_t offset;
  std::uint32_t size;
  bool is_stray_text = false;
};

// What is the same for every piece of a file.
struct Shape {
  const ReadOptions& options;
  Steps steps;
};

class Records final : public Piece {
 public:
  Records(const Shape& shape, Slice slice, std::vector<Item> items, std::string root, Notes notes)
      : shape_(shape),
        slice_(std::move(slice)),
        items_(std::move(items)),
        root_(std::move(root)),
        notes_(notes),
        known_(slice_.start) {}

  bool read(Batch& batch) override {
    RecordWriter writer(shape_.options, shape_.steps);
    batch.note(std::exchange(notes_, {}));
    Tokenizer tokens;
    tokens.reset(slice_.text.view());
    try {
      for (; next_ < items_.size(); ++next_) {
        const Item& item = items_[next_];
        if (!batch.has_room(item.is_stray_text ? 0 : RecordWriter::capacity_for(item.size))) {
          return false;
        }
        if (item.is_stray_text) {
          reject(item, batch);
          continue;
        }
        tokens.seek(slice_.text.data() + item.offset);
        char* const begin = batch.text_tail();
        char* const end = writer.write(tokens, begin);
        *end = '\n';
        if (batch.tracks_origins()) batch.set_line(count_lines_to(item));
        batch.commit_record(static_cast<std::size_t>(end + 1 - begin));
      }
    } catch (const Malformed& fault) {
      throw FormatError(slice_.message(fault));
    }
    return true;
  }

  std::size_t footprint() const override { return slice_.text.size(); }

  std::uint64_t line() const override { return position().line; }

 private:
  Position position() const {
    const std::size_t offset = next_ < items_.size() ? items_[next_].offset : slice_.text.size();
    return known_.after(slice_.text.view().substr(known_offset_, offset - known_offset_));
  }

  std::uint64_t count_lines_to(const Item& next) {
    known_ = position();
    known_offset_ = next.offset;
    return known_.line;
  }

  void reject(const Item& item, Batch& batch) {
    batch.reject_at(count_lines_to(item),
                    fmt::format("this text of the root is in none of its children, which are the "
                                "records; pass --resource-path /{0} to read the root as one "
                                "record, or --resource-path '/{0}/*' to leave the text out",
                                root_),
                    slice_.text.view().substr(item.offset, item.size));
  }

  const Shape& shape_;
  Slice slice_;
  std::vector<Item> items_;
  std::string root_;
  Notes notes_;
  std::size_t next_ = 0;
  Position known_;
  std::size_t known_offset_ = 0;
};

class Document final : public PieceSource {
 public:
  Document(Text text, const ReadContext& context)
      : path_(context.options.xml.resource_path),
        shape_{context.options, node_steps(context.options.xml)},
        record_steps_(record_steps(context.options.xml)),
        matcher_(record_steps_),
        is_encoding_known_(!text.encoding.empty()),
        cutter_(std::move(text), context.limits) {}

  std::unique_ptr<Piece> next(std::size_t json_bytes) override {
    if (!is_finished_) {
      cutter_.refill(json_bytes);
      try {
        walk();
      } catch (const TooLong& error) {
        throw FormatError(error.what() + smaller_record());
      }
      return std::make_unique<Records>(shape_, cutter_.cut(), std::exchange(items_, {}), root_,
                                       std::exchange(notes_, {}));
    }
    if (!has_matched_ && !path_.empty()) fail_unmatched();
    return nullptr;
  }

  std::size_t retained_bytes() const override { return cutter_.retained_bytes(); }

  void describe(Description& description) const override {
    if (!is_encoding_known_ && cutter_.encoding() != "UTF-8") {
      description.facts.emplace_back("declared encoding", cutter_.encoding());
    }
    if (path_.empty() && root_.empty()) return;
    const std::string path = path_.empty() ? fmt::format("/{}/*", root_) : path_;
    description.facts.emplace_back("records", path);
    description.flags.insert(description.flags.end(), {"--resource-path", path});
  }

 private:
  void walk() {
    while (true) {
      switch (cutter_.next()) {
        case Cutter::Event::start:
          on_start(cutter_.tag());
          break;
        case Cutter::Event::end:
          matcher_.leave();
          if (!has_matched_) census_.leave();
          break;
        case Cutter::Event::text:
          if (path_.empty()) on_root_text(cutter_.characters());
          break;
        case Cutter::Event::finished:
          is_finished_ = true;
          return;
        case Cutter::Event::starved:
          return;
      }
    }
  }

  void on_start(const Tag& tag) {
    if (cutter_.depth() == 0 && root_.empty()) {
      root_ = tag.name;
      const auto is_data = [](const auto& attribute) {
        return !attribute.name.starts_with("xmlns") && !attribute.name.starts_with("xsi:");
      };
      if (path_.empty() && std::ranges::any_of(tag.attributes, is_data))
        ++notes_.roots_with_attributes;
    }
    if (matcher_.enter(tag).reached == 0) {
      if (!has_matched_) census_.enter(tag);
      return;
    }
    has_matched_ = true;
    matcher_.leave();
    is_taking_ = true;
    if (const auto element = cutter_.take()) {
      items_.push_back({cutter_.offset(), static_cast<std::uint32_t>(element->size())});
    }
    is_taking_ = false;
  }

  void on_root_text(Characters characters) {
    const std::string_view raw = trimmed(characters.raw);
    if (raw.empty() || trimmed(decoded(characters)).empty()) return;
    cutter_.take_text();
    items_.push_back({static_cast<std::uint32_t>(raw.data() - cutter_.slice().text.data()),
                      static_cast<std::uint32_t>(raw.size()), true});
  }

  // An element that is too long for a record is most often the list of them.
  std::string smaller_record() const {
    if (!is_taking_) return "";
    constexpr std::size_t sample_bytes = 256 << 10;
    const auto paths =
        candidate_paths(cutter_.slice().text.view().substr(cutter_.offset(), sample_bytes));
    if (paths.empty() || paths.front().second == 1) return "";
    return fmt::format(", or name the records within it, as in --resource-path /{}",
                       paths.front().first);
  }

  [[noreturn]] void fail_unmatched() const {
    const auto paths = census_.ranked();
    std::string list;
    for (const auto& [path, count] :
         std::span(paths).first(std::min(paths.size(), max_listed_paths))) {
      list += fmt::format("{}{} ({})", list.empty() ? "" : ", ", path, count);
    }
    throw FormatError(fmt::format(
        "--resource-path {} matches no element; letter case counts, and the file has {}{}", path_,
        list, paths.size() > max_listed_paths ? " and others" : ""));
  }

  const std::string& path_;
  Shape shape_;
  Steps record_steps_;
  PathMatcher matcher_;
  bool is_encoding_known_;
  Cutter cutter_;
  Census census_;  // Kept only until the path has matched.
  std::vector<Item> items_;
  std::string root_;
  Notes notes_;
  bool has_matched_ = false;
  bool is_taking_ = false;
  bool is_finished_ = false;
};

}  // namespace

std::unique_ptr<PieceSource> open(Text text, const ReadContext& context) {
  return std::make_unique<Document>(std::move(text), context);
}

}  // namespace sluice::parse::xml

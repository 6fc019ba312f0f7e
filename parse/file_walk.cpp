#include "parse/file_walk.h"

#include <utility>

#include <fmt/core.h>

#include "parse/archive/tar.h"
#include "parse/avro/reader.h"
#include "parse/fixed/layout.h"
#include "parse/format_error.h"
#include "parse/layers/compression.h"
#include "parse/parquet/reader.h"
#include "parse/pgp/decrypt.h"
#include "parse/pgp/keyring.h"
#include "parse/xlsx/reader.h"

namespace sluice::parse {
namespace {

// Up to this size one request for all of a file is cheaper than choosing among its ranges.
constexpr std::uint64_t small_file_bytes = 256 << 10;
// What telling the type reads, and what usually holds a directory or a footer.
constexpr std::uint64_t head_bytes = 64 << 10;
constexpr std::uint64_t tail_bytes = 96 << 10;
constexpr std::uint64_t max_gap_bytes = 64 << 10;

std::string_view head_of(Lookahead& input) {
  return input.need(layer_head_bytes).substr(0, layer_head_bytes);
}

bool has_layer(const std::vector<Layer>& layers, Layer layer) {
  return std::ranges::find(layers, layer) != layers.end();
}

}  // namespace

struct FileWalk::Input {
  std::string name;
  std::string member;
  std::vector<Layer> layers;
  std::size_t max_window_bytes = 0;
  std::shared_ptr<RandomAccess> ranges;   // The same bytes as `stream`, if they can be had so.
  std::shared_ptr<RandomAccess> spooled;  // What `stream` comes from, if it was spooled.
  std::unique_ptr<Lookahead> stream;
  std::string folder{};  // Where it is unpacked to.
};

// Counts something on the fiber's stack among the retained bytes.
class FileWalk::Holding {
 public:
  Holding(FileWalk& walk, std::function<std::size_t()> bytes) : walk_(walk) {
    walk.holders_.push_back(std::move(bytes));
  }
  Holding(const Holding&) = delete;
  Holding& operator=(const Holding&) = delete;
  ~Holding() { walk_.holders_.pop_back(); }

 private:
  FileWalk& walk_;
};

FileWalk::FileWalk(Source source, const ReadContext& context, Settings settings)
    : source_(std::move(source)), context_(context), settings_(std::move(settings)), fiber_([this] {
        visit({.name = source_.name,
               .member = {},
               .layers = {},
               .max_window_bytes = context_.limits.max_window_bytes,
               .ranges = {std::shared_ptr<void>(), source_.ranges},
               .spooled = {},
               .stream = std::make_unique<Lookahead>(std::move(source_.stream))});
      }) {
  if (source_.ranges == nullptr) return;
  const std::uint64_t size = source_.ranges->size();
  expects_whole_file_ = size <= small_file_bytes || !(suggests_ranges(source_.name) ||
                                                      context.options.type == FileType::parquet);
  source_.ranges->expect({0, expects_whole_file_ ? size : head_bytes});
  if (!expects_whole_file_) source_.ranges->expect({size - tail_bytes, tail_bytes});
}

std::optional<Cut> FileWalk::next(std::span<char> room, std::size_t json_bytes) {
  json_bytes_ = json_bytes;
  while (true) {
    if (text_ != nullptr) {
      std::optional<Cut> cut = read_text(room);
      if (cut || text_ != nullptr) return cut;
    }
    if (fiber_.resume()) {
      Cut last;
      last.ends_walk = true;
      return last;
    }
    if (text_ == nullptr) return std::exchange(pending_, std::nullopt);
  }
}

// Not on the fiber, which would have to hold on to `room` while it waits.
std::optional<Cut> FileWalk::read_text(std::span<char> room) {
  Lookahead& text = *std::exchange(text_, nullptr);
  if (member_ && member_->is_abandoned) return std::nullopt;
  Pulled pulled;
  try {
    pulled = text.read(room);
  } catch (const FormatError&) {
    text_fault_ = std::current_exception();
    return std::nullopt;
  }
  if (!pulled.ended) text_ = &text;
  if (pulled.size == 0 && !pulled.ended) return std::nullopt;

  Cut cut;
  cut.member = member_;
  cut.document = document_;
  cut.text_bytes = pulled.size;
  cut.starts_text = std::exchange(starts_text_, false);
  cut.ends_document = pulled.ended;
  cut.ends_walk = pulled.ended && !member_ && fiber_.resume();
  return cut;
}

std::size_t FileWalk::retained_bytes() const {
  std::size_t bytes = 0;
  for (const auto& holder : holders_) bytes += holder();
  return bytes;
}

void FileWalk::hand_over(Cut cut) {
  cut.member = member_;
  pending_ = std::move(cut);
  Fiber::suspend();
}

void FileWalk::visit(Input input) {
  const Holding holding(*this, [&] {
    return (input.stream ? input.stream->retained_bytes() : 0) +
           (input.spooled ? input.spooled->retained_bytes() : 0);
  });
  const std::size_t outer_layers = input.layers.size();
  while (const auto layer = next_layer(input)) {
    if (input.layers.size() == max_layers) {
      throw FormatError(fmt::format(
          "the file is compressed, encrypted or archived more than {} times over; unpack it first",
          max_layers));
    }
    if (layer == Layer::zip) return visit_zip(input);
    peel(input, *layer);
    if (layer == Layer::tar) return visit_tar(input);
  }
  const std::optional<Layer> named = layer_in_name(input.name);
  if (input.layers.size() == outer_layers && named &&
      (!settings_.takes_off || settings_.takes_off(*named))) {
    refuse_broken_layer(input.name, head_of(*input.stream));
  }
  visit_file(input);
}

std::optional<Layer> FileWalk::next_layer(Input& input) const {
  const std::optional<Layer> layer = outer_layer(input.name, head_of(*input.stream));
  if (!layer || !settings_.takes_off) return layer;
  // Workbooks, documents and packages are archives too, and nobody wants those taken apart.
  const bool is_archive = layer == Layer::zip || layer == Layer::tar;
  const bool is_named = layer_in_name(input.name) == layer;
  if (!settings_.takes_off(*layer) || (is_archive && !is_named)) return std::nullopt;
  if (is_named) input.name = name_inside_layer(input.name);
  return layer;
}

void FileWalk::peel(Input& input, Layer layer) {
  read_in_order(input);
  input.layers.push_back(layer);
  if (layer == Layer::tar) return;

  std::unique_ptr<Lookahead> outer = std::move(input.stream);
  const std::size_t window_bytes = input.max_window_bytes;
  // Windows inside windows must not multiply the limit.
  if (layer == Layer::zstd || layer == Layer::xz) input.max_window_bytes /= 8;
  input.stream = std::make_unique<Lookahead>(
      layer == Layer::gzip    ? decode_gzip(std::move(outer))
      : layer == Layer::zstd  ? decode_zstd(std::move(outer), window_bytes)
      : layer == Layer::bzip2 ? decode_bzip2(std::move(outer))
      : layer == Layer::xz    ? decode_xz(std::move(outer), window_bytes)
                              : pgp::decrypt(std::move(outer), context_.options.keys));
  if (layer != Layer::pgp) return;
  has_unproven_content_ = !settings_.verifies_first && !member_;
  if (!has_unproven_content_) spool(input);
}

// From here on the input is only a stream.
void FileWalk::read_in_order(Input& input) const {
  if (input.ranges.get() == source_.ranges && input.ranges && !expects_whole_file_) {
    const std::uint64_t pulled = input.stream->pulled();
    input.ranges->expect({pulled, input.ranges->size() - pulled});
  }
  input.ranges = nullptr;
}

void FileWalk::require_ranges(Input& input) {
  if (!input.ranges ||
      (input.ranges.get() == source_.ranges && input.ranges->size() <= small_file_bytes)) {
    spool(input);
  } else if (input.ranges.get() == source_.ranges && expects_whole_file_) {
    input.ranges->forget_expected();
  }
  input.stream = nullptr;
}

void FileWalk::spool(Input& input) {
  const std::shared_ptr<Scratch> scratch = context_.make_scratch();
  for (std::string_view bytes; !(bytes = input.stream->need(1)).empty();) {
    scratch->append(bytes);
    input.stream->skip(bytes.size());
  }
  input.stream = std::make_unique<Lookahead>(stream_of(*scratch, {0, scratch->size()}));
  input.ranges = input.spooled = scratch;
  has_unproven_content_ = false;
}

void FileWalk::visit_zip(Input& input) {
  require_ranges(input);
  zip::Archive archive(*input.ranges, context_.limits);
  const Holding holding(*this, [bytes = archive.retained_bytes()] { return bytes; });

  const auto has = [&](std::string_view name) {
    return !settings_.takes_off && archive.find(name) != nullptr;
  };
  if (has("[Content_Types].xml") || has("xl/workbook.xml")) {
    require_type(FileType::xlsx, context_.options.type);
    const auto document = start_document(input);
    document->type = FileType::xlsx;
    document->pieces = xlsx::open(document->workbook.emplace(std::move(archive)), context_);
    return cut_up(document, nullptr);
  }
  if (has("mimetype") && has("content.xml")) {
    throw FormatError("the file is an OpenDocument, which Sluice does not read; save it as .xlsx");
  }

  input.layers.push_back(Layer::zip);
  if (archive.has_passed_over_links()) has_passed_over_links_ = true;
  const std::vector<zip::Member>& members = archive.members();
  std::vector<std::size_t> wanted;
  for (std::size_t index = 0; index < members.size(); ++index) {
    if (!wants(members[index].name, index)) continue;
    // A marker between two members costs less to fetch than a second request does.
    const Extent& stored = members[index].stored;
    const std::uint64_t last_end = wanted.empty() ? 0 : members[wanted.back()].stored.end();
    const std::uint64_t begin =
        stored.offset - last_end <= max_gap_bytes ? last_end : stored.offset;
    input.ranges->expect({begin, stored.end() - begin});
    wanted.push_back(index);
  }
  for (const std::size_t index : wanted) {
    input.ranges->forget_before(members[index].stored.offset);
    visit_member(input, members[index].name, index, [&] { return archive.open(members[index]); });
  }
}

void FileWalk::visit_tar(Input& input) {
  // A member that has been written cannot be taken back when the checksum around it fails.
  const bool is_wrapped = settings_.takes_off && input.layers.size() > 1 && !input.spooled;
  if (has_unproven_content_ || is_wrapped) spool(input);
  tar::Archive archive(*input.stream);
  for (std::uint64_t index = 0; auto name = archive.next(); ++index) {
    if (name->starts_with("./")) name->erase(0, 2);
    if (wants(*name, index)) visit_member(input, *name, index, [&] { return archive.open(); });
  }
  if (archive.has_passed_over_links()) has_passed_over_links_ = true;
}

bool FileWalk::wants(const std::string& name, std::uint64_t index) const {
  return !settings_.wants || settings_.wants(name, member_ ? std::nullopt : std::optional(index));
}

void FileWalk::visit_member(const Input& archive, const std::string& name, std::uint64_t index,
                            const std::function<std::unique_ptr<ByteSource>()>& open) {
  const bool is_outermost = !member_;
  if (is_outermost) {
    member_ = std::make_shared<Member>();
    member_->name = name;
    member_->index = index;
  } else if (member_->is_abandoned) {
    return;
  }
  Cut end;
  end.ends_member = true;
  try {
    visit({.name = name,
           .member = name_within(archive.member, name),
           .layers = archive.layers,
           .max_window_bytes = archive.max_window_bytes,
           .ranges = {},
           .spooled = {},
           .stream = std::make_unique<Lookahead>(open()),
           .folder = archive.folder + archive.name + '/'});
  } catch (const FormatError& fault) {
    if (!is_outermost) throw FormatError(fmt::format("{}: {}", name, fault.what()));
    end.fault = std::current_exception();
  }
  if (!is_outermost) return;
  hand_over(std::move(end));
  member_ = nullptr;
}

void FileWalk::visit_file(Input& input) {
  if (settings_.takes_off) {
    read_in_order(input);
    const auto document = start_document(input);
    document->member = input.folder + input.name;
    return hand_over_text(document, *input.stream);
  }
  const auto type = binary_type(input.name, head_of(*input.stream), context_.options.type);
  if (type == FileType::parquet) {
    require_ranges(input);
  } else {
    read_in_order(input);
  }
  const auto document = start_document(input);
  if (type) {
    document->type = *type;
    document->pieces = type == FileType::parquet ? parquet::open(*document->bytes, context_)
                                                 : avro::open(std::move(input.stream), context_);
  } else {
    input.stream = open_text_document(*document, input.name, std::move(input.stream), context_,
                                      settings_.keeps_samples);
  }
  cut_up(document, input.stream.get());
}

std::shared_ptr<Document> FileWalk::start_document(const Input& input) const {
  const auto& keys = context_.options.keys;
  if (keys && keys->requires_signature() && !has_layer(input.layers, Layer::pgp)) {
    throw FormatError(
        "the file is not an OpenPGP message, and --pgp-verify asks for a good signature; ask the "
        "sender to sign it, or move it out of the source");
  }
  auto document = std::make_shared<Document>();
  document->member = input.member;
  document->layers = input.layers;
  document->bytes = input.ranges ? input.ranges : input.spooled;
  return document;
}

void FileWalk::hand_over_text(std::shared_ptr<const Document> document, Lookahead& text) {
  document_ = std::move(document);
  text_ = &text;
  starts_text_ = true;
  Fiber::suspend();
  document_ = nullptr;
  if (text_fault_) std::rethrow_exception(std::exchange(text_fault_, nullptr));
}

void FileWalk::cut_up(std::shared_ptr<Document> document, Lookahead* text) {
  const FileType type = document->type;
  document->has_fixed_columns =
      type == FileType::parquet || type == FileType::avro || type == FileType::csv ||
      type == FileType::xlsx ||
      (type == FileType::fixed && context_.options.layout->types.size() == 1);
  const Holding holding(*this, [&] {
    return document->pieces ? document->pieces->retained_bytes()
                            : document->reader->retained_bytes();
  });
  if (settings_.on_open) settings_.on_open(document);

  if (text != nullptr) return hand_over_text(document, *text);
  // The first cut is empty, so that what the source is about to hold is counted before it does.
  for (Cut cut;; cut.ends_document = !cut.piece) {
    const bool is_last = cut.ends_document;
    cut.document = document;
    hand_over(std::exchange(cut, {}));
    if (is_last || (member_ && member_->is_abandoned)) return;
    cut.piece = document->pieces->next(json_bytes_);
  }
}

}  // namespace sluice::parse

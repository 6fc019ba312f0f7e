#pragma once

#include <atomic>
#include <exception>
#include <functional>
#include <memory>
#include <optional>

#include "parse/document.h"
#include "parse/fiber.h"

namespace sluice::parse {

inline constexpr std::size_t max_layers = 8;
inline constexpr std::string_view member_separator = "!/";

// Such as in.zip!/a.csv. Where either is empty, it is the other.
inline std::string name_within(const std::string& archive, const std::string& member) {
  return archive + std::string(archive.empty() || member.empty() ? "" : member_separator) + member;
}

// A file in the outermost archive. It is delivered or fails as a whole, even if it is an archive
// itself.
struct Member {
  std::string name;
  std::uint64_t index = 0;                 // Names need not be unique.
  std::atomic<bool> is_abandoned = false;  // Set it to have the rest passed over.
};

// What one step of a walk comes to: some text, a piece, or only news.
struct Cut {
  std::shared_ptr<Member> member;
  std::shared_ptr<const Document> document;
  std::unique_ptr<Piece> piece;
  std::size_t text_bytes = 0;

  bool starts_text = false;
  bool ends_document = false;
  bool ends_member = false;
  bool ends_walk = false;
  std::exception_ptr fault;  // The FormatError that ends the member.
};

// Takes the layers off a stored file, enters its archives, and cuts what it finds into work.
class FileWalk {
 public:
  struct Source {
    std::string name;
    std::unique_ptr<ByteSource> stream;
    RandomAccess* ranges = nullptr;  // The same bytes, unless they come from a pipe.

    static Source of(std::string name, RandomAccess& bytes) {
      return {std::move(name), stream_of(bytes, {0, bytes.size()}), &bytes};
    }
  };

  struct Settings {
    // Whether an OpenPGP message is checked to its end before any of it is cut. If not, the caller
    // must hold back all records, and all errors, until the walk has ended. Where an archive is
    // involved it always is.
    bool verifies_first = true;
    bool keeps_samples = false;
    // Asked once for each file in an archive. `index` is that of a Member, and absent further in.
    std::function<bool(const std::string& name, std::optional<std::uint64_t> index)> wants{};
    // Called before any of the document is cut.
    std::function<void(const std::shared_ptr<const Document>&)> on_open{};
    // If set, only the layers that it names come off, and nothing is parsed. Each file's bytes come
    // as text, and its document's `member` is the name that it has by then.
    std::function<bool(Layer)> takes_off{};
  };

  // Announces the first ranges that it will read, and reads nothing.
  FileWalk(Source source, const ReadContext& context, Settings settings);

  // Text goes into `room`, and a piece comes to about `json_bytes`. Returns nothing if starved.
  // Throws FormatError if the file as a whole fails.
  std::optional<Cut> next(std::span<char> room, std::size_t json_bytes);

  std::size_t retained_bytes() const;

  // Whether any of what was cut may be unproven content of an OpenPGP message.
  bool has_unproven_content() const { return has_unproven_content_; }

  // Whether an archive had members that are neither files nor directories.
  bool has_passed_over_links() const { return has_passed_over_links_; }

 private:
  struct Input;
  class Holding;

  void visit(Input input);
  std::optional<Layer> next_layer(Input& input) const;
  void peel(Input& input, Layer layer);
  void visit_zip(Input& input);
  void visit_tar(Input& input);
  bool wants(const std::string& name, std::uint64_t index) const;
  void visit_member(const Input& archive, const std::string& name, std::uint64_t index,
                    const std::function<std::unique_ptr<ByteSource>()>& open);
  void visit_file(Input& input);
  std::shared_ptr<Document> start_document(const Input& input) const;
  void cut_up(std::shared_ptr<Document> document, Lookahead* text);

  void read_in_order(Input& input) const;
  void require_ranges(Input& input);
  void spool(Input& input);
  void hand_over(Cut cut);
  void hand_over_text(std::shared_ptr<const Document> document, Lookahead& text);
  std::optional<Cut> read_text(std::span<char> room);

  Source source_;
  const ReadContext& context_;
  Settings settings_;
  bool expects_whole_file_ = false;
  bool has_unproven_content_ = false;
  bool has_passed_over_links_ = false;
  std::vector<std::function<std::size_t()>> holders_;

  // Between the fiber and `next`.
  std::shared_ptr<Member> member_;
  std::shared_ptr<const Document> document_;
  std::optional<Cut> pending_;
  std::size_t json_bytes_ = 0;
  Lookahead* text_ = nullptr;  // Set while the fiber waits for this text to be read.
  bool starts_text_ = false;
  std::exception_ptr text_fault_;

  Fiber fiber_;  // Last, so that it is unwound while the rest is still there.
};

}  // namespace sluice::parse

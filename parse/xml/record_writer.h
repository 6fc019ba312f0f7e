#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "parse/padded_buffer.h"
#include "parse/read_options.h"
#include "parse/xml/path.h"
#include "parse/xml/tokenizer.h"

namespace sluice::parse::xml {

// Turns elements into JSON in one pass. Each child is written as a member when it is met, and an
// object that turns out to have repeats is put in order when it closes.
class RecordWriter {
 public:
  // `steps` are the node_steps of `options`, and must outlive the writer.
  RecordWriter(const ReadOptions& options, const Steps& steps);

  // The worst case is <a b=""/>, as "a":[{"$":{"b":""}}],
  static constexpr std::size_t capacity_for(std::size_t xml_bytes) { return 3 * xml_bytes + 32; }

  // Writes the element that `tokens` is at, and returns the new end. Throws Malformed.
  char* write(Tokenizer& tokens, char* out);

 private:
  static constexpr std::uint32_t none = 0;
  static constexpr std::size_t bucket_count = 1024;

  // A child of an open element, written as "name":value,
  struct Member {
    std::uint32_t begin;  // From the start of the record.
    std::uint32_t name_size;
    std::uint32_t shadowed;     // The member that had its bucket before it.
    std::uint32_t next_repeat;  // The next of the same name.
    std::uint16_t bucket;
    bool is_repeat;
    bool is_list;
  };

  // What an element inherits.
  struct Scope {
    std::uint32_t depth;
    bool is_included;  // If not, it is kept only for the sake of what is included within it.
    bool keeps_space;
  };

  char* write_object(const Tag& tag, Scope scope, char* out);
  char* write_attributes(const Tag& tag, Scope& scope, char* out);
  char* write_child(Scope scope, std::size_t siblings, bool& needs_arrays, char* out);
  char* write_selected_value(const Tag& tag, Scope scope, bool& is_list, char* out);
  char* write_value(const Tag& tag, Scope scope, char* out);
  static char* write_string(std::string_view text, char* out);
  void drop_if_blank(std::size_t text_begin, Scope scope);

  std::uint32_t find_member(std::string_view name, std::size_t bucket, std::size_t first) const;
  char* gather_arrays(std::size_t first, char* end);

  bool trims_;
  bool all_arrays_;
  bool has_paths_;
  bool includes_all_;
  PathMatcher paths_;

  Tokenizer* tokens_ = nullptr;
  char* record_ = nullptr;
  PaddedBuffer text_;  // That of each open element in turn.
  PaddedBuffer unordered_;
  std::vector<Member> members_{1};  // Those of each open element in turn, after `none`.
  std::array<std::uint32_t, bucket_count> latest_{};
};

}  // namespace sluice::parse::xml

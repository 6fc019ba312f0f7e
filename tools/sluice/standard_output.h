#pragma once

#include <string>
#include <string_view>

namespace sluice::cli {

// Standard output, for text or JSON that has names in it.
class StandardOutput {
 public:
  // Takes whole lines of UTF-8. The controls from U+007F to U+009F, which JSON and `printable` let
  // through and some terminals obey, are written as \u escapes.
  void write(std::string_view lines);
  void flush();

  // Whether the rest is written in vain: the reader has gone, or `finish` will throw.
  bool is_closed() const { return error_ != 0; }

  // Flushes. Throws if a write has failed for another reason than a closed pipe.
  void finish();

 private:
  std::string buffer_;
  int error_ = 0;
};

}  // namespace sluice::cli

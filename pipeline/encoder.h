#pragma once

#include <limits>
#include <memory>
#include <string>

#include "parse/batch.h"
#include "pipeline/sinks.h"

namespace sluice::pipeline {

inline constexpr std::size_t max_page_bytes = 5'000'000;

// Turns one file's batches, given in order, into output.
class Encoder {
 public:
  virtual ~Encoder() = default;

  virtual void add(const parse::Batch& batch) = 0;
  virtual void finish() {}

  // The longest record that the format can hold, line feed included.
  virtual std::size_t max_record_bytes() const { return std::numeric_limits<std::size_t>::max(); }
  virtual std::size_t retained_bytes() const { return 0; }
  virtual std::uint64_t pages() const { return 0; }
};

std::unique_ptr<Encoder> make_line_encoder(TextSink& sink);

struct PageSettings {
  std::string id_prefix;
  std::string source;
  std::size_t page_size = 0;
  std::size_t max_bytes = max_page_bytes;
};

// {"id":"PREFIX-0","source":"…","index":0,"records":[…]}, a line to a page.
std::unique_ptr<Encoder> make_page_encoder(TextSink& sink, const PageSettings& settings);

}  // namespace sluice::pipeline

#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "parse/lookahead.h"

namespace sluice::parse {

// What the compression formats share: any number of streams one after another, each of which must
// reach its end.
class Decoder : public ByteSource {
 public:
  Pulled read(std::span<char> into) final;
  std::size_t retained_bytes() const final { return state_bytes() + input_->retained_bytes(); }

 protected:
  struct Step {
    std::size_t consumed = 0;
    std::size_t produced = 0;
    bool stream_ended = false;
  };

  Decoder(std::string_view format, std::unique_ptr<Lookahead> input)
      : format_(format), input_(std::move(input)) {}

  // Returns false if starved.
  virtual bool begin_stream() = 0;
  // `available` is empty only at the end of the input.
  virtual Step decode(std::string_view available, std::span<char> into) = 0;
  virtual std::size_t state_bytes() const = 0;

  Lookahead& input() { return *input_; }
  void consume(std::size_t count);
  std::uint64_t produced() const { return produced_; }

  [[noreturn]] void fail(std::string_view fault) const;
  [[noreturn]] void refuse_window(std::size_t limit_bytes) const;

 private:
  std::string_view format_;
  std::unique_ptr<Lookahead> input_;
  std::uint64_t consumed_ = 0;
  std::uint64_t produced_ = 0;
  bool in_stream_ = false;
};

}  // namespace sluice::parse

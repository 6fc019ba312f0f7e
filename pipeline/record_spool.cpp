#include "pipeline/record_spool.h"

#include <array>

#include "pipeline/record_buffer.h"

namespace sluice::pipeline {
namespace {

// The bytes of text, and the numbers of ends and of origins.
using Sizes = std::array<std::size_t, 3>;

}  // namespace

void RecordSpool::append(const Records& records) {
  const auto put = [&](auto items) {
    scratch_->append({reinterpret_cast<const char*>(items.data()), items.size_bytes()});
  };
  const Sizes sizes{records.text.size(), records.ends.size(), records.origins.size()};
  put(std::span(sizes));
  put(records.ends);
  put(records.origins);
  scratch_->append(records.text);
}

void RecordSpool::replay(const std::function<void(const Records&)>& take) const {
  RecordBuffer buffer;
  for (std::uint64_t offset = 0; offset < scratch_->size();) {
    const auto get = [&](auto items) {
      if (items.empty()) return;
      offset +=
          scratch_->read_some(offset, {reinterpret_cast<char*>(items.data()), items.size_bytes()});
    };
    Sizes sizes{};
    get(std::span(sizes));
    buffer.text.set_size(0);
    buffer.text.end_at(buffer.text.room_for(sizes[0]) + sizes[0]);
    buffer.ends.resize(sizes[1]);
    buffer.origins.resize(sizes[2]);
    get(std::span(buffer.ends));
    get(std::span(buffer.origins));
    get(std::span(buffer.text.data(), sizes[0]));
    take(buffer.view());
  }
}

}  // namespace sluice::pipeline

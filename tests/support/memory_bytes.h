#pragma once

#include <algorithm>
#include <stdexcept>
#include <string>
#include <vector>

#include "parse/random_access.h"

namespace sluice::test {

// What a reader asked of a file.
struct Requests {
  std::vector<parse::Extent> expected;
  std::vector<parse::Extent> read;
};

// A file in memory. If `step` is not 0 a read gets that many bytes at most, and is then starved.
class MemoryBytes final : public parse::Scratch {
 public:
  explicit MemoryBytes(std::string_view bytes = {}, std::size_t step = 0,
                       Requests* requests = nullptr)
      : bytes_(bytes), step_(step), requests_(requests) {}

  std::uint64_t size() const override { return bytes_.size(); }
  void append(std::string_view bytes) override { bytes_ += bytes; }

  std::size_t read_some(std::uint64_t offset, std::span<char> into) override {
    require_inside({offset, into.size()});
    const std::size_t size = step_ == 0 ? into.size() : std::min(step_, into.size());
    if (requests_ != nullptr) requests_->read.push_back({offset, size});
    return bytes_.copy(into.data(), size, offset);
  }

  void expect(parse::Extent extent) override {
    require_inside(extent);
    if (requests_ != nullptr) requests_->expected.push_back(extent);
  }

 private:
  void require_inside(parse::Extent extent) const {
    if (extent.offset > size() || extent.size > size() - extent.offset) {
      throw std::logic_error("a reader asked for bytes past the end of the file");
    }
  }

  std::string bytes_;
  std::size_t step_;
  Requests* requests_;
};

}  // namespace sluice::test

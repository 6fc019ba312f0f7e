#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "parse/padded_buffer.h"
#include "parse/xlsx/package.h"

namespace sluice::parse::xlsx {

// The strings that cells refer to by number. As many as fit the window are held in memory, and the
// rest in Scratch. Writers number them in order of first use, so those that repeat are mostly among
// the former, and the latter are mostly read in order.
class SharedStrings {
 public:
  // The most that loading `part` will hold.
  static std::size_t memory_for(const zip::Member& part, const ReadLimits& limits);

  // May suspend. Throws FormatError.
  void load(Package& package, const zip::Member& part, const ReadContext& context);

  std::size_t size() const { return held_count() + spilled_count_; }
  std::size_t retained_bytes() const { return text_.size() + ends_.size() * sizeof ends_[0]; }

  // One thread's way to the strings.
  class Cursor {
   public:
    explicit Cursor(const SharedStrings& strings) : strings_(strings) {}

    // `index` is less than `size()`. The view lasts until the next call, and is padded.
    std::string_view at(std::size_t index) {
      if (index >= strings_.held_count()) [[unlikely]] {
        return read_spilled(index - strings_.held_count());
      }
      const char* const text = strings_.text_.data();
      return {text + strings_.ends_[index], text + strings_.ends_[index + 1]};
    }

   private:
    // The last few stretches that were read of one Scratch.
    class Cache {
     public:
      std::string_view read(Scratch& scratch, Extent extent);

     private:
      struct Stretch {
        std::uint64_t offset = 0;
        std::uint64_t last_use = 0;
        PaddedBuffer bytes;
      };

      std::array<Stretch, 8> stretches_;
      PaddedBuffer long_bytes_;
      std::uint64_t clock_ = 0;
    };

    std::string_view read_spilled(std::size_t index);

    const SharedStrings& strings_;
    Cache ends_;
    Cache text_;
  };

 private:
  std::size_t held_count() const { return ends_.size() - 1; }

  PaddedBuffer text_;
  std::vector<std::uint32_t> ends_{0};  // After a zero, so that each string lies between two.
  std::unique_ptr<Scratch> spilled_text_;
  std::unique_ptr<Scratch> spilled_ends_;  // The same, in 64 bits.
  std::size_t spilled_count_ = 0;
};

}  // namespace sluice::parse::xlsx

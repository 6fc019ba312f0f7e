#include "parse/byte_source.h"

#include "parse/fiber.h"

namespace sluice::parse {
namespace {

class ViewSource final : public ByteSource {
 public:
  explicit ViewSource(std::string_view bytes) : rest_(bytes) {}

  Pulled read(std::span<char> into) override {
    const std::size_t size = rest_.copy(into.data(), into.size());
    rest_.remove_prefix(size);
    return {size, rest_.empty()};
  }

 private:
  std::string_view rest_;
};

}  // namespace

std::unique_ptr<ByteSource> source_of(std::string_view bytes) {
  return std::make_unique<ViewSource>(bytes);
}

Pulled ByteSource::read_fully(std::span<char> into) {
  Pulled total = read(into);
  while (total.size < into.size() && !total.ended) {
    Fiber::suspend();
    const Pulled more = read(into.subspan(total.size));
    total = {total.size + more.size, more.ended};
  }
  return total;
}

}  // namespace sluice::parse

#include "tools/sluice/standard_output.h"

#include <cerrno>
#include <cstdio>
#include <system_error>

#include <fmt/core.h>

namespace sluice::cli {
namespace {

constexpr std::size_t buffer_bytes = 64 << 10;

}  // namespace

void StandardOutput::write(std::string_view lines) {
  std::size_t written = 0;
  for (std::size_t at = 0; at < lines.size(); ++at) {
    const auto code = static_cast<unsigned char>(lines[at]);
    const bool is_second_byte = code >= 0x80 && code <= 0x9f && at > 0 && lines[at - 1] == '\xc2';
    if (code != 0x7f && !is_second_byte) continue;
    buffer_ += lines.substr(written, at - written - (is_second_byte ? 1 : 0));
    buffer_ += fmt::format("\\u{:04x}", code);
    written = at + 1;
  }
  buffer_ += lines.substr(written);
  if (buffer_.size() >= buffer_bytes) flush();
}

void StandardOutput::flush() {
  if (!is_closed() && (std::fwrite(buffer_.data(), 1, buffer_.size(), stdout) < buffer_.size() ||
                       std::fflush(stdout) != 0))
    error_ = errno;
  buffer_.clear();
}

void StandardOutput::finish() {
  flush();
  if (is_closed() && error_ != EPIPE)
    throw std::system_error(error_, std::generic_category(), "cannot write to standard output");
}

}  // namespace sluice::cli

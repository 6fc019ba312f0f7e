// Preloaded into the program. Each change to the disk, each request and each reply is a step. They
// are named on standard output, and the process stops itself just before the one that STOP_AT_STEP
// counts to. A reply is counted once it has arrived, so stopping there loses it.

#include <dlfcn.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <string>
#include <string_view>

namespace {

void step(std::string_view what) {
  static std::atomic<long> steps = 0;
  static const char* const wanted = std::getenv("STOP_AT_STEP");
  const std::string line = std::string(what) + '\n';
  if (::write(STDOUT_FILENO, line.data(), line.size()) < 0) std::abort();
  if (wanted != nullptr && ++steps == std::strtol(wanted, nullptr, 10)) std::raise(SIGSTOP);
}

template <class... Arguments>
int call_real(const char* name, Arguments... arguments) {
  return reinterpret_cast<int (*)(Arguments...)>(dlsym(RTLD_NEXT, name))(arguments...);
}

template <class... Arguments>
int counted(const char* name, Arguments... arguments) {
  step(name);
  return call_real(name, arguments...);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
extern "C" {

int fsync(int file) {
  return counted("fsync", file);
}

int syncfs(int file) noexcept {
  return counted("syncfs", file);
}

int futimens(int file, const timespec* times) noexcept {
  return counted("futimens", file, times);
}

int unlink(const char* path) noexcept {
  return counted("unlink", path);
}

int rename(const char* from, const char* to) noexcept {
  return counted("rename", from, to);
}

int renameat2(int from_directory, const char* from, int to_directory, const char* to,
              unsigned flags) noexcept {
  return counted("renameat2", from_directory, from, to_directory, to, flags);
}

int SSL_write_ex(void* connection, const char* bytes, std::size_t size, std::size_t* written) {
  const std::string_view line = std::string_view(bytes, size).substr(0, 2000);
  if (line.find(" HTTP/1.1\r\n") != std::string_view::npos) step(line.substr(0, line.find(' ')));
  return call_real("SSL_write_ex", connection, bytes, size, written);
}

int SSL_read_ex(void* connection, char* bytes, std::size_t size, std::size_t* read) {
  const int result = call_real("SSL_read_ex", connection, bytes, size, read);
  if (result == 1 && std::string_view(bytes, *read).starts_with("HTTP/1.1 ")) step("reply");
  return result;
}
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)

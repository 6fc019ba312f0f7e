#include "parse/simd/instruction_set.h"

#include <algorithm>
#include <atomic>

namespace sluice::parse {
namespace {

std::atomic<InstructionSet> chosen_limit = InstructionSet::avx512;

// Highway also compiles with AES enabled, which the kernels do not use.
InstructionSet detect() {
#if defined(__x86_64__)
  if (!__builtin_cpu_supports("x86-64-v2") || !__builtin_cpu_supports("pclmul")) {
    return InstructionSet::baseline;
  }
  if (__builtin_cpu_supports("x86-64-v4")) return InstructionSet::avx512;
  return __builtin_cpu_supports("x86-64-v3") ? InstructionSet::avx2 : InstructionSet::sse4;
#else
  return InstructionSet::baseline;
#endif
}

}  // namespace

InstructionSet instruction_set() {
  static const InstructionSet available = detect();
  return std::min(available, chosen_limit.load(std::memory_order_relaxed));
}

void limit_instruction_set(InstructionSet limit) {
  chosen_limit = limit;
}

}  // namespace sluice::parse

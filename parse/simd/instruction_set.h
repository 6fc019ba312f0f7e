#pragma once

#include <array>
#include <cstddef>

namespace sluice::parse {

// In rising order. `baseline` is what the compiler targets by default: no vectors on x86-64.
enum class InstructionSet { baseline, sse4, avx2, avx512 };

// The best that this processor has, or the limit if that is lower.
InstructionSet instruction_set();

// For tests and benchmarks.
void limit_instruction_set(InstructionSet limit);

}  // namespace sluice::parse

// The copy of a Highway kernel to call. Highway's own dispatch needs its shared library, which
// spends 3.5 ms calibrating a timer whenever a program starts: nearly half of a small export.
#if defined(__x86_64__)
#define SLUICE_DISPATCH(kernel)                                               \
  (std::array{&HWY_STATIC_DISPATCH(kernel), &N_SSE4::kernel, &N_AVX2::kernel, \
              &N_AVX3::kernel}[static_cast<std::size_t>(::sluice::parse::instruction_set())])
#else
#define SLUICE_DISPATCH(kernel) HWY_STATIC_DISPATCH(kernel)
#endif

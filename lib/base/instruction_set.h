#pragma once

#include <string>
#include <string_view>

namespace lensref {

// The instruction set that kernels run with, such as "AVX-512".
std::string InstructionSet();

// Uses nothing wider than "avx512", "avx2" or "sse4" (which has no FMA) from here on.
void LimitInstructionSet(std::string_view widest);

}  // namespace lensref

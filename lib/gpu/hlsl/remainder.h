#pragma once

#include <cstdint>
#include <vector>

namespace lensref {

// Vulkan leaves the remainder of a negative integer undefined, and NVIDIA's differs from HLSL's.
// Rewrites each a % b of a SPIR-V module as a - a / b * b.
std::vector<uint32_t> WithDefinedRemainders(const std::vector<uint32_t>& words);

}  // namespace lensref

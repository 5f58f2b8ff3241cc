#include "gpu/hlsl/remainder.h"

#include <spirv.hpp>

#include "base/error.h"

namespace lensref {

std::vector<uint32_t> WithDefinedRemainders(const std::vector<uint32_t>& words) {
  constexpr size_t kHeaderWords = 5;
  constexpr size_t kNextId = 3;          // Its place in the header.
  constexpr uint32_t kBinary = 5 << 16;  // An instruction opens with its length and its opcode.
  if (words.size() < kHeaderWords || words[0] != spv::MagicNumber)
    Fail("the compiler's output is not SPIR-V");
  std::vector<uint32_t> result(words.begin(), words.begin() + kHeaderWords);
  for (auto at = words.begin() + kHeaderWords; at != words.end(); at += *at >> 16) {
    const ptrdiff_t length = *at >> 16;
    if (length == 0 || length > words.end() - at) Fail("the compiler's SPIR-V is cut short");
    if (*at != (kBinary | spv::OpSRem)) {
      result.insert(result.end(), at, at + length);
      continue;
    }
    const uint32_t type = at[1], remainder = at[2], a = at[3], b = at[4];
    const uint32_t quotient = result[kNextId]++, product = result[kNextId]++;
    result.insert(result.end(), {kBinary | spv::OpSDiv, type, quotient, a, b});
    result.insert(result.end(), {kBinary | spv::OpIMul, type, product, quotient, b});
    result.insert(result.end(), {kBinary | spv::OpISub, type, remainder, a, product});
  }
  return result;
}

}  // namespace lensref

#include "base/instruction_set.h"

#include <hwy/targets.h>

#include "base/error.h"
#include "base/text.h"

namespace lensref {

std::string InstructionSet() {
  const int64_t usable = (hwy::SupportedTargets() & HWY_TARGETS) | HWY_STATIC_TARGET;
  const int64_t best = usable & -usable;  // Better targets have lower bits.
  return best <= HWY_AVX3 ? "AVX-512" : hwy::TargetName(best);
}

void LimitInstructionSet(std::string_view widest) {
  const std::string name = Lowercase(widest);
  if (name != "avx512" && name != "avx2" && name != "sse4") {
    Fail("{}", UnknownName("instruction set", widest, {"avx512", "avx2", "sse4"}));
  }
  hwy::DisableTargets(name == "avx512" ? 0 : name == "avx2" ? HWY_AVX2 - 1 : HWY_SSE4 - 1);
  hwy::GetChosenTarget().Update(hwy::SupportedTargets());
}

}  // namespace lensref

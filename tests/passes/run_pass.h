#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "base/instruction_set.h"
#include "graph/chain.h"
#include "graph/cpu_executor.h"
#include "passes/catalogue.h"
#include "tests/support/check.h"
#include "tests/support/images.h"

namespace lensref::test {

// A chain of one pass, written as for --pass. Its frames must have consecutive numbers.
inline Chain ChainOf(std::string_view spec) { return Chain({MakePass(ParsePassSpec(spec, {}))}); }

inline ChainResult RunFrame(Chain& chain, const Frame& frame) {
  CpuExecutor executor(/*poison=*/true);
  return chain.Run(frame, executor);
}

inline Frame RunPass(std::string_view spec, const Frame& frame) {
  Chain chain = ChainOf(spec);
  return RunFrame(chain, frame).frame;
}

inline Image ColourAfter(std::string_view spec, const Frame& frame) {
  return RunPass(spec, frame).Get(kColour).Clone();
}

// For kernels in whose logic the width of a vector plays a part.
template <class Check>
void OnEveryInstructionSet(const Check& check) {
  std::string last;
  for (const char* widest : {"sse4", "avx2", "avx512"}) {
    LimitInstructionSet(widest);
    INFO(InstructionSet());
    if (std::exchange(last, InstructionSet()) != InstructionSet()) check();
  }
}

}  // namespace lensref::test

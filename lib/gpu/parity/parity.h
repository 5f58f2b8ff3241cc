// Checks a pass's HLSL against its C++: each stage on the CPU's inputs, and then the whole pass.
#pragma once

#include <string>
#include <vector>

#include "base/files.h"
#include "gpu/parity/agreement.h"
#include "gpu/parity/frames.h"
#include "graph/pass.h"

namespace lensref {

struct PassParity {
  std::string name;
  std::vector<Agreement> stages;  // In the order in which they ran.
  Agreement whole = {.name = "end to end"};

  // The first stage that differs; else `whole`, if it does or if no stage ran; else null.
  const Agreement* FirstFault() const;
  bool Passed() const { return FirstFault() == nullptr; }
  double MaxAbs() const;
};

// Runs `pass` over `clip` on the CPU and on `gpu`, which should poison its buffers, and adds what
// it finds to `parity`. Returns the CPU's frames.
Clip CheckParity(const Pass& pass, const Clip& clip, Executor& gpu, PassParity& parity);

// The same for each of several settings of one pass, on the built-in clips.
PassParity CheckParity(const std::vector<Pass>& variants, Executor& gpu);

// The pass with each of its `exercises`. They may name "picture.exr", which is written to `folder`.
std::vector<Pass> ExercisesOf(const PassType& type, const Path& folder);

}  // namespace lensref

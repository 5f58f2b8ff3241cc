#pragma once

#include <optional>
#include <vector>

#include "base/clock.h"
#include "gpu/backend.h"
#include "gpu/parity/parity.h"
#include "jobs/sequence.h"

namespace lensref {

struct ParityJob {
  Path scene;  // Empty for the built-in frames.
  std::optional<FrameRange> frames;
  std::vector<Setting> settings;
  // By default the scene's, or every pass. On the built-in frames, a pass that is named without
  // settings runs with each of its exercises.
  std::vector<PassSpec> passes;
  BackendChoice backend = {.backend = Backend::kVulkan};
  Progress progress;
};

struct ParityReport {
  std::string device;
  std::string compiler;
  std::vector<PassParity> passes;

  bool Passed() const;
};

// Throws if there is no GPU, no compiler, or no pass to check.
ParityReport RunParity(const ParityJob& job);

}  // namespace lensref

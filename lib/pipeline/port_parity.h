// Holds a user's port against one of our passes, and weighs its formats.
#pragma once

#include "gpu/parity/parity.h"
#include "pipeline/loaded_pipeline.h"

namespace lensref {

// The tolerance grows by one step of each format that the file declares, and by a sampler's 8-bit
// weights. A float32 pipeline that `against` plans is also checked stage by stage.
PassParity CheckPort(const std::shared_ptr<LoadedPipeline>& port, const Pass& against,
                     const std::vector<Clip>& clips);

// The error of the pipeline against itself with every texture in float32.
struct FormatError {
  double rmse_tonemapped = 0;
  double max_abs = 0;
};

struct FormatCost {
  std::string texture;
  std::string format;
  FormatError in_float32;  // What remains when only this texture is promoted.
};

struct PrecisionReport {
  FormatError as_declared;
  std::vector<FormatCost> textures;  // The dearest first.
};

PrecisionReport MeasurePrecision(const PipelineFile& file, const BackendChoice& choice,
                                 const std::vector<Clip>& clips);

}  // namespace lensref

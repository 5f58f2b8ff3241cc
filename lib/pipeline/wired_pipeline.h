#pragma once

#include <map>

#include "graph/plan.h"
#include "pipeline/wiring.h"

namespace lensref {

// A pipeline whose file lists every stage, compiled for one GPU.
class WiredPipeline {
 public:
  // `file` must outlive it, and it must outlive the plans that it adds to.
  WiredPipeline(const PipelineFile& file, const BackendChoice& choice);

  void PlanStages(Plan& plan);

  const Gpu& gpu() const { return runner_.gpu(); }
  bool UsesLinearSampler() const;

 private:
  class FramePlan;

  const PipelineFile& file_;
  GpuRunner runner_;
  Wiring wiring_;
  std::map<const PipelineTexture*, ImageRef> pictures_;
};

}  // namespace lensref

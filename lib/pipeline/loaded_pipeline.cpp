#include "pipeline/loaded_pipeline.h"

#include "passes/catalogue.h"
#include "pipeline/planned_pipeline.h"

namespace lensref {

std::optional<Pass> PlannerOf(const PipelineFile& file) {
  if (!file.planner) return std::nullopt;
  return MakePass(*file.planner);
}

LoadedPipeline::LoadedPipeline(PipelineFile file, const BackendChoice& choice, bool poison)
    : file_(std::move(file)), planner_(PlannerOf(file_)) {
  if (planner_) {
    executor_ = std::make_shared<GpuExecutor>(choice, LibraryOf(file_), poison);
  } else {
    wired_.emplace(file_, choice);
  }
}

void LoadedPipeline::PlanStages(Plan& plan) {
  if (wired_) return wired_->PlanStages(plan);
  std::vector<Stage>& stages = plan.program().stages;
  const size_t first = stages.size();
  planner_->PlanStages(plan);
  for (size_t i = first; i < stages.size(); ++i) stages[i].executor = executor_;
}

}  // namespace lensref

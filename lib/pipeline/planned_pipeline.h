// A pipeline with a planner: one of our passes, run with the user's copies of its shaders.
#pragma once

#include "gpu/gpu_executor.h"
#include "pipeline/pipeline_file.h"

namespace lensref {

// What `replaces` calls a stage: its file and entry point.
std::string PlannedName(const Stage& stage);

// A buffer's or stage's name without the number that a plan gives to a repeat.
std::string Unnumbered(std::string_view name);

// `file` must outlive the library.
StageLibrary LibraryOf(const PipelineFile& file);

}  // namespace lensref

#pragma once

#include "frame/frame_file.h"
#include "jobs/frames.h"

namespace lensref {

// Reads a frame with --set's camera values on top of those that the file records.
ImportedFrame ReadFrameWithSettings(const Path& path, ImportOptions options,
                                    const std::vector<Setting>& settings);

struct ApplyJob {
  Path input;  // It may hold ####, as may the files of depth and vectors.
  ImportOptions import;
  FramesJob frames;
};

FramesReport RunApply(const ApplyJob& job);

}  // namespace lensref

// Where a scorecard's frames come from: a scene, or an engine's files.
#pragma once

#include <memory>

#include "jobs/compare.h"
#include "jobs/render.h"

namespace lensref {

// One frame without its lens or shutter: as a pinhole samples it, and as it truly is.
struct SharpPair {
  Frame sampled, truth;
};

class CompareSource {
 public:
  // `settings` take the place of the job's. The job must outlive the source.
  CompareSource(const CompareJob& job, std::vector<Setting> settings);
  ~CompareSource();

  const FrameRange& frames() const { return frames_; }
  // Without one, there are no passes of its own, no other renderers and no sharp pair.
  bool HasScene() const { return scene_ != nullptr; }
  std::vector<PassSpec> ScenePasses() const;

  // A camera with each effect that any frame has.
  Camera Effects() const;

  // Call Truth first: an engine's frame that records no lens takes the truth's.
  Frame Truth(int number);
  Frame Pinhole(int number);
  SharpPair Sharp(int number);
  Frame Render(int number, Technique technique, int samples);

  bool all_cached() const { return all_cached_; }
  const std::vector<std::string>& notes() const { return notes_; }

 private:
  class TracedScene;

  const CompareJob& job_;
  std::vector<Setting> settings_;
  std::unique_ptr<TracedScene> scene_, sharp_scene_;
  FrameRange frames_;
  std::optional<Camera> truth_camera_, previous_camera_;
  bool all_cached_ = true;
  std::vector<std::string> notes_;
};

}  // namespace lensref

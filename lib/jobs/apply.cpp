#include "jobs/apply.h"

#include <cmath>

#include "scene/scene_file.h"

namespace lensref {
namespace {

void Expose(Frame& frame, float stops) {
  for (const auto& [name, power] :
       {std::pair{kColour, 1.0f}, {kLayerColour, 1.0f}, {kVariance, 2.0f}}) {
    if (!frame.Has(name)) continue;
    Image image = frame.Get(name).Clone();
    const float gain = std::exp2(power * stops);
    ParallelFor(image.planes(), 1, [&](Range plane) {
      if (plane.begin % image.channels() == 3) return;
      for (int y = 0; y < image.height(); ++y) {
        for (int x = 0; x < image.width(); ++x) image.At(plane.begin, x, y) *= gain;
      }
    });
    frame.Set(name, std::move(image));
  }
}

// A lens pass on a frame with no lens changes nothing, which is right but seldom what was meant.
void NoteIdlePasses(const Camera& camera, FramesReport& report) {
  for (const PassReport& pass : report.passes) {
    if (!pass.stages.empty()) continue;
    for (const PassType& type : AllPasses()) {
      if (type.name != pass.name || type.simulates == Simulates::kNothing) continue;
      if (type.simulates != Simulates::kShutter && !camera.HasDefocus()) {
        report.AddNote(pass.name + " found a pinhole; give the lens with --set camera.f_number=N");
      }
      if (type.simulates != Simulates::kLens && !camera.HasMotionBlur()) {
        report.AddNote(pass.name + " found no shutter; give it with --set time.shutter_angle=180");
      }
    }
  }
}

}  // namespace

ImportedFrame ReadFrameWithSettings(const Path& path, ImportOptions options,
                                    const std::vector<Setting>& settings) {
  float added_stops = 0;
  options.adjust = [&](FrameInfo& info) {
    const float recorded = info.camera.exposure;
    ApplyCameraSettings(settings, info);
    added_stops = info.camera.exposure - recorded;
  };
  ImportedFrame imported = ReadFrame(path, options);
  if (added_stops != 0) Expose(imported.frame, added_stops);
  return imported;
}

FramesReport RunApply(const ApplyJob& job) {
  const FramesJob& output = job.frames;
  const bool sequence = IsPattern(job.input) && !std::filesystem::exists(job.input);
  if (!sequence && output.frames && output.frames->count() > 1) {
    FailAt({job.input.string()}, "a sequence needs #### in the input's name, for the frame number");
  }
  const FrameRange frames = output.frames ? *output.frames
                            : sequence    ? FindFrames(job.input)
                                          : FrameRange{};
  const std::vector<Pass> asked = MakePasses(output.passes);
  CheckOutput(output, frames);
  const std::unique_ptr<Executor> executor = MakeExecutor(output.backend, PassShaders());

  FramesReport report;
  std::optional<Chain> chain;
  std::optional<Camera> camera;
  for (int number = frames.first; number <= frames.last; ++number) {
    const auto path_of = [&](const Path& path) {
      return sequence ? FramePath(path, number) : path;
    };
    const Stopwatch loading;
    ImportOptions import = job.import;
    import.depth = path_of(import.depth);
    import.velocity = path_of(import.velocity);
    ImportedFrame imported = ReadFrameWithSettings(path_of(job.input), import, output.settings);
    report.seconds.load += loading.Seconds();
    report.non_finite += imported.non_finite;
    for (const std::string& note : imported.notes) report.AddNote(note);

    Frame& frame = imported.frame;
    if (sequence) frame.info.number = number;
    if (!frame.info.previous_camera && !frame.info.cut) frame.info.previous_camera = camera;
    camera = frame.info.camera;
    if (!chain) {
      chain = FinishingChain(asked.empty() ? PendingPasses(frame) : asked, frame,
                             IsDisplayFormat(output.output));
    }
    ForgetPendingPasses(frame);
    FinishFrame(output, frame, *chain, *executor, report);
    if (output.progress) output.progress((number - frames.first + 1.0) / frames.count());
  }
  NoteIdlePasses(*camera, report);
  return report;
}

}  // namespace lensref

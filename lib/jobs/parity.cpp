#include "jobs/parity.h"

#include <algorithm>

#include "gpu/gpu_executor.h"
#include "gpu/hlsl/process.h"
#include "jobs/chains.h"
#include "jobs/render.h"
#include "scene/scene.h"

namespace lensref {
namespace {

// For each pass, the settings that it runs with.
std::vector<std::vector<Pass>> Variants(const std::vector<PassSpec>& specs, const Path& folder) {
  std::vector<std::vector<Pass>> variants;
  if (specs.empty()) {
    for (const PassType& type : BuiltInPasses()) variants.push_back(ExercisesOf(type, folder));
  }
  for (const PassSpec& spec : specs) {
    variants.push_back(spec.settings.empty() ? ExercisesOf(FindPassType(spec, AllPasses()), folder)
                                             : MakePasses({spec}));
  }
  return variants;
}

std::vector<PassParity> CheckBuiltIn(const ParityJob& job, Executor& gpu) {
  if (job.frames || !job.settings.empty()) Fail("--frames and --set need a scene");
  const ScratchFolder scratch;
  const std::vector<std::vector<Pass>> variants = Variants(job.passes, scratch.path());
  std::vector<PassParity> passes;
  for (const std::vector<Pass>& pass : variants) {
    passes.push_back(CheckParity(pass, gpu));
    if (job.progress)
      job.progress(static_cast<double>(passes.size()) / static_cast<double>(variants.size()));
  }
  return passes;
}

// Each pass gets what the CPU made of the passes before it.
std::vector<PassParity> CheckScene(const ParityJob& job, Executor& gpu) {
  const Scene scene = LoadScene(job.scene, job.settings);
  const FrameRange frames =
      job.frames.value_or(FrameRange{scene.file().time.frame, scene.file().time.frame});
  const std::vector<Pass> asked = PassesAfter(Technique::kPost, scene, frames.first, job.passes);
  if (asked.empty())
    FailAt({job.scene.string()}, "the scene has no passes to check: name one with --pass");

  Clip clip{job.scene.filename().string()};
  Renderer renderer(scene);
  for (int number = frames.first; number <= frames.last; ++number) {
    clip.frames.push_back(RenderFrame(scene, renderer, number, {}).frame);
  }
  const Chain chain = FinishingChain(asked, clip.frames.front());
  std::vector<PassParity> passes;
  for (const Pass& pass : chain.passes()) {
    clip = CheckParity(pass, clip, gpu, passes.emplace_back(PassParity{pass.type().name}));
  }
  return passes;
}

}  // namespace

bool ParityReport::Passed() const {
  return !passes.empty() && std::ranges::all_of(passes, &PassParity::Passed);
}

ParityReport RunParity(const ParityJob& job) {
  GpuExecutor gpu(job.backend, PassShaders(), /*poison=*/true);
  return {gpu.gpu().device_name(), gpu.gpu().compiler_name(),
          job.scene.empty() ? CheckBuiltIn(job, gpu) : CheckScene(job, gpu)};
}

}  // namespace lensref

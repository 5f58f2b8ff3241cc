#include "jobs/render.h"

#include "scene/scene.h"

namespace lensref {
namespace {

Method MethodOf(Technique technique) {
  constexpr Method kMethods[] = {Method::kPinhole, Method::kPinhole, Method::kRaytrace,
                                 Method::kAccumulate, Method::kSwept};
  return kMethods[static_cast<int>(technique)];
}

const std::vector<PassSpec>& ChosenSpecs(const Scene& scene, const std::vector<PassSpec>& asked) {
  return asked.empty() ? scene.file().passes : asked;
}

}  // namespace

void RenderRecipe::Declare(ParamTable& table) {
  table.Choice("method", technique, {"post", "pinhole", "raytrace", "accumulate", "swept"},
               "post is pinhole and then the passes; raytrace is the truth");
  options.Declare(table);
}

Rendering RenderFrame(const Scene& scene, Renderer& renderer, int frame,
                      const RenderRecipe& recipe) {
  RenderOptions options = recipe.options;
  options.method = MethodOf(recipe.technique);
  Rendering rendering = renderer.Render(frame, options);
  if (const auto stops = scene.automatic_exposure()) {
    rendering.frame.provenance.notes["automatic_exposure"] = fmt::format("{}", *stops);
  }
  return rendering;
}

std::vector<Pass> PassesAfter(Technique technique, const Scene& scene, int frame,
                              const std::vector<PassSpec>& asked) {
  std::vector<Pass> passes = MakePasses(ChosenSpecs(scene, asked));
  if (technique == Technique::kPinhole) return {};
  const Simulates done = technique == Technique::kPost    ? Simulates::kNothing
                         : technique == Technique::kSwept ? Simulates::kShutter
                                                          : Simulates::kLensAndShutter;
  return passes.empty() ? DefaultPasses(scene.CameraAt(frame), done)
                        : WithoutSimulated(std::move(passes), done);
}

FramesReport RunRender(const RenderJob& job) {
  const FramesJob& output = job.frames;
  FramesReport report;
  const Stopwatch loading;
  const Scene scene = LoadScene(job.scene, output.settings);
  const FrameRange frames =
      output.frames.value_or(FrameRange{scene.file().time.frame, scene.file().time.frame});
  const std::vector<Pass> passes =
      PassesAfter(job.how.technique, scene, frames.first, output.passes);
  CheckOutput(output, frames);
  const std::unique_ptr<Executor> executor = MakeExecutor(output.backend, PassShaders());
  Renderer renderer(scene);
  report.seconds.load = loading.Seconds();

  const bool for_display = IsDisplayFormat(output.output);
  const bool for_apply = job.how.technique == Technique::kPinhole && !for_display;
  std::optional<Chain> chain;
  RenderRecipe recipe = job.how;
  for (int number = frames.first; number <= frames.last; ++number) {
    if (output.progress) {
      recipe.options.progress = [&](double done) {
        output.progress((number - frames.first + done) / frames.count());
      };
    }
    const Stopwatch tracing;
    Rendering rendering = RenderFrame(scene, renderer, number, recipe);
    report.seconds.render += tracing.Seconds();
    report.rays += rendering.rays;
    if (for_apply) RecordPendingPasses(ChosenSpecs(scene, output.passes), rendering.frame);
    if (!chain)
      chain = for_apply ? Chain({}) : FinishingChain(passes, rendering.frame, for_display);
    FinishFrame(output, rendering.frame, *chain, *executor, report);
  }
  return report;
}

}  // namespace lensref

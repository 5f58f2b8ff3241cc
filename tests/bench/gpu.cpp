// The default and the real-time passes on the default Vulkan device, by its own clock.
#include <fmt/format.h>

#include "gpu/backend.h"
#include "passes/catalogue.h"
#include "tests/bench/pass_timing.h"
#include "tests/support/paths.h"

namespace lensref::bench {
namespace {

// The widest blur, in pixels: the radius of a disc, or half a streak.
constexpr float kRadius = 32;

struct Budget {
  const char* pass;
  double milliseconds;  // On an H100; 0 for none.
};

constexpr Budget kBudgets[] = {
    {"dof.realtime", 0.6}, {"motion.realtime", 0.25}, {"dof", 8},
    {"motion", 8},         {"dof_motion", 8},         {"dof.hybrid", 0},
    {"motion.tiled", 0},   {"glare.bloom", 0},        {"display.tonemap", 0}};

void TimeScene(Bench& bench, std::string_view scene) {
  std::optional<Frame> frame;
  for (const auto& [pass, milliseconds] : kBudgets) {
    const std::string name = k1080p.Name(fmt::format("{} {}", pass, scene));
    if (!bench.Wants(name)) continue;
    if (!bench.slow()) {
      bench.Skip(name, "takes minutes without a card; ask with --slow");
      continue;
    }
    if (!frame) {
      frame = PinholeFrame(test::SourcePath(fmt::format("scenes/{}.toml", scene)), k1080p);
      if (frame->info.camera.HasDefocus()) frame = WithBlurRadius(*frame, kRadius);
    }
    std::string spec = pass;
    if (spec.find("motion") != std::string::npos)
      spec += fmt::format(":max_streak={}", 2 * kRadius / k1080p.width);
    // A card slows its clock while it waits for uploads. It starts afresh with each executor.
    const PassReport report =
        TimePass(spec, *frame, *MakeExecutor({Backend::kVulkan}, PassShaders()));
    if (report.stages.empty()) continue;  // The scene has no lens, or no motion.
    bench.Report(name, report.seconds,
                 milliseconds > 0 ? fmt::format("{} ms on an H100 is the aim", milliseconds) : "");
  }
}

void Gpu(Bench& bench) {
  for (const char* const scene : {"showcase", "near_blur", "pan", "crossing"})
    TimeScene(bench, scene);
}

const Suite kSuite("gpu", Gpu);

}  // namespace
}  // namespace lensref::bench

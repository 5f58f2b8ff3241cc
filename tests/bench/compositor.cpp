// Passes beside the nodes of Blender's compositor, each on its own 1080p render of the same scene.
#include <fmt/format.h>

#include "tests/bench/pass_timing.h"
#include "tests/support/paths.h"

namespace lensref::bench {
namespace {

struct Rival {
  const char* name;
  const char* pass;
  const char* scene;
  const char* effect;
  const char* settings;
  double target;
  float radius = 0;  // Of the widest blur; 0 keeps the scene's lens.
  bool slow = false;
};

constexpr Rival kRivals[] = {
    {"glare.diffraction", "glare.diffraction", "bokeh", "fog_glow",
     R"({"quality": "High", "size": 0.5})", 5},
    {"glare.bloom", "glare.bloom", "bokeh", "bloom", R"({"quality": "High"})", 11},
    {"glare.streaks", "glare.streaks", "bokeh", "streaks", R"({"quality": "High"})", 7},
    {"motion", "motion", "motion", "vector_blur", "{}", 10},
    {"dof 16 px", "dof", "layers", "defocus_coc", R"({"radius": 16})", 20, 16},
    {"dof 48 px", "dof", "layers", "defocus_coc", R"({"radius": 48})", 100, 48, true},
    {"dof_motion 16 px", "dof_motion", "both", "defocus_coc+vector_blur", R"({"radius": 16})", 10,
     16},
};

void Race(Bench& bench, const std::string& name, const Rival& rival) {
  if (rival.slow && !bench.slow())
    return bench.Skip(name, "Blender takes a minute; ask with --slow");
  const std::optional<Path> script = PeerScript("blender/compositor.py");
  if (!script) return bench.Skip(name, "needs the peers' scripts");

  const Path scene = *test::SharedPath("data/cycles") / rival.scene;
  Frame frame = PinholeFrame(scene / "scene.toml", k1080p);
  if (rival.radius > 0) frame = WithBlurRadius(frame, rival.radius);
  const double seconds = PassSeconds(rival.pass, frame);

  const test::TempFolder folder;
  const std::string input = (folder / "pinhole.exr").string();
  RunPeer(script->parent_path() / "render.py",
          {scene.string(), "1", input, "--pinhole", "--scale", "4"});
  const std::string report = RunPeer(*script, {input, rival.effect, (folder / "out.exr").string(),
                                               "--scene", scene.string(), "--set", rival.settings});
  bench.Compare(name, seconds, fmt::format("Blender {}", rival.effect),
                JsonNumber(report, "seconds"), rival.target);
}

void Compositor(Bench& bench) {
  for (const Rival& rival : kRivals) {
    const std::string name = k1080p.Name(rival.name);
    if (bench.Wants(name)) Race(bench, name, rival);
  }
}

const Suite kSuite("compositor", Compositor);

}  // namespace
}  // namespace lensref::bench

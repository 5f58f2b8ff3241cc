// The same work through the command line, C++ and Python, from files to a file or a verdict. Only
// the command pays for starting. Python is timed where scripts/python-test has built the package.
#include <fmt/format.h>

#include "api/judging.h"
#include "tests/bench/bench.h"
#include "tests/support/paths.h"

namespace lensref::bench {
namespace {

struct Work {
  std::string name;
  std::vector<std::string> command;
  std::function<void()> call;
  std::string python;
};

std::optional<double> PythonSeconds(const std::string& statement) {
  const Path python = test::BinaryPath("python-env/bin/python");
  if (!std::filesystem::exists(python)) return std::nullopt;
  const std::string program = fmt::format(
      "import sys, timeit; sys.path.insert(0, sys.argv[1]); import lensref\n"
      "print(min(timeit.repeat(lambda: {}, number=1, repeat=2)))",
      statement);
  return std::stod(
      Run({python.string(), "-W", "ignore", "-c", program, test::BinaryPath("python").string()}));
}

void Time(Bench& bench, const std::string& name, const Work& work) {
  const double command = std::min(CommandSeconds(work.command, 0), CommandSeconds(work.command, 0));
  const double call = std::min(BestSeconds(work.call, 0), BestSeconds(work.call, 0));
  const std::optional<double> python = PythonSeconds(work.python);
  bench.Report(name, command,
               fmt::format("C++ {:.0f} ms, Python {}", 1e3 * call,
                           python ? fmt::format("{:.0f} ms", 1e3 * *python) : "not built"));
}

class Workbench {
 public:
  explicit Workbench(const Size& size)
      : width_(std::to_string(size.width)), height_(std::to_string(size.height)) {}

  std::vector<Work> All() const {
    return {Render("path tracing", "rippled_glass", "scene.shading", "path"),
            Render("real lens, traced", "near_blur", "camera.lens", "double_gauss"),
            Apply("real lens, dof", "dof", "lens", "double_gauss"),
            Apply("dof_motion", "dof_motion"),
            Apply("dof.realtime", "dof.realtime"),
            Apply("motion.realtime", "motion.realtime"),
            Apply("pipeline", test::SourcePath("examples/game_dof/pipeline.toml").string()),
            Compare(),
            Tune(),
            Diff()};
  }

  // An anti-aliased frame, as other renderers save, and a noisy truth.
  void Prepare() const {
    if (std::filesystem::exists(truth_)) return;
    const api::Scene scene(
        test::SourcePath("scenes/showcase.toml"),
        {{"image.width", width_}, {"image.height", height_}, {"image.layers", "1"}});
    scene.Render({.method = "pinhole", .sampling = {{"filtered", "true"}, {"samples", "4"}}})
        .Save(frame_);
    scene.Render({.method = "raytrace", .sampling = {{"samples", "4"}}}).Save(truth_);
  }

 private:
  Work Render(const char* name, const char* scene, const char* key, const char* value) const {
    const std::string file = test::SourcePath(fmt::format("scenes/{}.toml", scene)).string();
    return {name,
            {"render", file, "--method", "raytrace", "--samples", "4", "-o", out_, "--set",
             fmt::format("image.width={},image.height={},{}={}", width_, height_, key, value)},
            [=, this] {
              api::Scene(file, {{"image.width", width_}, {"image.height", height_}, {key, value}})
                  .Render({.method = "raytrace", .sampling = {{"samples", "4"}}})
                  .Save(out_);
            },
            fmt::format("lensref.render({:?}, 'raytrace', samples=4, set={{'image.width': {}, "
                        "'image.height': {}, {:?}: {:?}}}).save({:?})",
                        file, width_, height_, key, value, out_)};
  }

  Work Apply(const char* name, const std::string& pass, const char* key = "blades",
             const char* value = "7") const {
    return {name,
            {"apply", frame_, "-o", out_, "--set", fmt::format("camera.{}={}", key, value),
             "--pass", pass.ends_with(".toml") ? "custom:pipeline=" + pass : pass},
            [=, this] { api::Chain({{pass}}).Run(api::Frame(frame_, {{key, value}})).Save(out_); },
            fmt::format("lensref.apply(lensref.read({:?}, camera={{{:?}: {:?}}}), {:?}).save({:?})",
                        frame_, key, value, pass, out_)};
  }

  Work Compare() const {
    return {
        "compare, with its page",
        {"compare", frame_, "--truth", truth_, "--only", "dof.realtime", "-o", page_},
        [this] {
          api::Compare(Path(frame_), {.truth = Path(truth_),
                                      .options = {{"only", "dof.realtime"}, {"output", page_}}});
        },
        fmt::format("lensref.compare({:?}, truth={:?}, only='dof.realtime', output={:?})", frame_,
                    truth_, page_)};
  }

  Work Tune() const {
    return {"tune, 8 trials",
            {"tune", frame_, "--truth", truth_, "--pass", "dof.realtime", "--trials", "8"},
            [this] {
              api::Tune({Path(frame_)}, {.passes = {{"dof.realtime"}},
                                         .truths = {Path(truth_)},
                                         .options = {{"trials", "8"}}});
            },
            fmt::format("lensref.tune({:?}, truth={:?}, passes='dof.realtime', trials=8)", frame_,
                        truth_)};
  }

  Work Diff() const {
    return {"diff, with FLIP",
            {"diff", truth_, frame_, "--channels", "R,G,B", "--max-flip", "1"},
            [this] { api::DiffFiles(truth_, frame_, {{"channels", "R,G,B"}, {"max_flip", "1"}}); },
            fmt::format("lensref.diff({:?}, {:?}, channels='R,G,B', max_flip=1)", truth_, frame_)};
  }

  std::string width_, height_;
  test::TempFolder folder_;
  std::string frame_ = (folder_ / "frame.exr").string(), truth_ = (folder_ / "truth.exr").string();
  std::string out_ = (folder_ / "out.exr").string(), page_ = (folder_ / "page").string();
};

void Ways(Bench& bench) {
  if (bench.Wants("check")) {
    Time(bench, "check",
         {"",
          {"check", "dof.realtime"},
          [] { api::Check({{"dof.realtime"}}); },
          "lensref.check('dof.realtime')"});
  }
  for (const Size& size : {kSmall, k1080p}) {
    const Workbench workbench(size);
    for (const Work& work : workbench.All()) {
      const std::string name = size.Name(work.name);
      if (!bench.Wants(name)) continue;
      if (size.width > kSmall.width && !bench.slow()) {
        bench.Skip(name, "ask with --slow");
        continue;
      }
      workbench.Prepare();
      Time(bench, name, work);
    }
  }
}

const Suite kSuite("ways", Ways);

}  // namespace
}  // namespace lensref::bench

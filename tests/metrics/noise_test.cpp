// The noise-aware verdict, on real renders.
#include "base/text.h"
#include "frame/frame_file.h"
#include "metrics/judge.h"
#include "reference/renderer.h"
#include "scene/scene.h"
#include "tests/support/check.h"
#include "tests/support/paths.h"

namespace lensref::test {
namespace {

// A lens and a shutter, both at work on a small picture.
class Tracer {
 public:
  explicit Tracer(const std::string& settings)
      : scene_(LoadScene(
            SourcePath("scenes/crossing.toml"),
            ParseSettings("image.width=96,image.height=54,camera.focus_distance=0.8," + settings,
                          {}))),
        renderer_(scene_) {}

  ImageFile Trace(int seed, int samples = 64) {
    const RenderOptions options = {.method = Method::kRaytrace, .samples = samples, .seed = seed};
    return ExportFrame(renderer_.Render(scene_.file().time.frame, options).frame);
  }

 private:
  Scene scene_;
  Renderer renderer_;
};

std::string Failures(const ImageFile& reference, const ImageFile& test) {
  return Join(Judge(reference, test, {.noise = true}).verdict.failures, "\n");
}

TEST_CASE("right renders pass, over 200 seeds and with unequal samples") {
  Tracer tracer("camera.f_number=0.7");
  ImageFile previous = tracer.Trace(0, 16);
  for (int seed = 1; seed <= 200; ++seed) {
    CAPTURE(seed);
    const ImageFile next = tracer.Trace(seed, seed % 50 == 0 ? 256 : 16);
    CHECK(Failures(previous, next) == "");
    previous = next;
  }
}

TEST_CASE("2% of energy and 5% of blur radius fail") {
  const ImageFile right = Tracer("camera.f_number=0.7").Trace(0);
  CHECK(Failures(right, Tracer("camera.f_number=0.7,camera.exposure=0.02857").Trace(1)) ==
        Containing("R is off by +"));
  CHECK(Failures(right, Tracer("camera.f_number=0.7,camera.exposure=-0.02915").Trace(2)) ==
        Containing("R is off by -"));
  CHECK(Failures(right, Tracer("camera.f_number=0.6667").Trace(3)) ==
        Containing("the test is softer"));
  CHECK(Failures(right, Tracer("camera.f_number=0.7368").Trace(4)) ==
        Containing("the test is sharper"));
}

TEST_CASE("a huge or broken variance excuses nothing") {
  const ImageFile right = Tracer("camera.f_number=0.7").Trace(0);
  for (const float variance : {1e6f, INFINITY, NAN}) {
    ImageFile wrong = Tracer("camera.f_number=0.7,camera.exposure=1").Trace(1);
    const ImageRef claimed = Share(Image({96, 54}, variance));
    for (Channel& channel : wrong.channels) {
      if (channel.name.starts_with("variance.")) channel = {channel.name, claimed};
    }
    CHECK(Failures(right, wrong) != "");
  }
}

}  // namespace
}  // namespace lensref::test

#include "tests/passes/run_pass.h"

namespace lensref::test {
namespace {

// A half-plane through the middle, with samples × samples points in each pixel.
Image SlantedEdge(double degrees, int samples) {
  const double angle = degrees * kPi / 180;
  return Paint({96, 96, 4}, [&](int plane, int x, int y) {
    double inside = 0;
    for (int i = 0; i < samples * samples; ++i) {
      const int row = i / samples;
      inside += (x - 48 + (i % samples + 0.5) / samples) * std::sin(angle) >
                (y - 47.9 + (row + 0.5) / samples) * std::cos(angle);
    }
    return plane == 3 ? 1 : 0.1 + 0.8 * inside / (samples * samples);
  });
}

double SquaredError(const Image& a, const Image& b) {
  return Sum(Paint({96, 96},
                   [&](int, int x, int y) { return std::pow(a.At(0, x, y) - b.At(0, x, y), 2); }),
             0);
}

TEST_CASE("display.fxaa brings a slanted edge nearer its supersampled form") {
  for (const double degrees : {5, 12, 25, 80, 100, 192}) {
    for (const bool encoded : {false, true}) {
      INFO(degrees);
      Frame frame = FrameOf(SlantedEdge(degrees, 1));
      frame.info.display_encoded = encoded;
      const Image truth = SlantedEdge(degrees, 12);
      CHECK(SquaredError(ColourAfter("display.fxaa", frame), truth) <
            0.35 * SquaredError(frame.Get(kColour), truth));
    }
  }
}

TEST_CASE("display.fxaa leaves low contrast and level edges alone") {
  const Frame ramp = FrameOf(
      Paint({64, 9, 4}, [](int, int x, int) { return 0.3f + static_cast<float>(x) / 100; }));
  CHECK(Identical(ColourAfter("display.fxaa", ramp), ramp.Get(kColour)));
  const Frame level = FrameOf(SlantedEdge(0, 1));
  CHECK(Identical(ColourAfter("display.fxaa:subpixel=0", level), level.Get(kColour)));
}

}  // namespace
}  // namespace lensref::test

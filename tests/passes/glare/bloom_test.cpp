#include "tests/passes/glare/lights.h"

namespace lensref::test {
namespace {

TEST_CASE("glare.bright has a soft knee and keeps hue and alpha") {
  const auto bright = [](float red) {
    const Frame frame =
        PaintFrame(1, 1, [&](int, int) { return Surface{{red, red / 2, 0, 0.75f}}; });
    const Image result = ColourAfter("glare.bright:threshold=2,knee=0.5", frame);
    CHECK(result.At(1, 0, 0) == result.At(0, 0, 0) / 2);
    CHECK(result.At(3, 0, 0) == 0.75f);
    return result.At(0, 0, 0);
  };
  CHECK(bright(1) == 0);
  CHECK(bright(2) == Near(0.25, 1e-6));  // (x - 1)² / 4
  CHECK(bright(3) == Near(1, 1e-6));
  CHECK(bright(10) == Near(8, 1e-6));
}

TEST_CASE("bloom follows a highlight that slides 32 px in steps of an eighth") {
  double least_peak = INFINITY;
  double most_peak = 0;
  for (int step = 0; step <= 256; ++step) {
    const double x = 112 + step / 8.0;
    const Image bloom = GlareOf("glare.bloom", LightAt(256, 32, x, 16.5, 1000, 2));
    const Spot spot = MeasureSpot(bloom, 0);
    CHECK(spot.energy == Near(1000, 0.01));
    CHECK(spot.x == Near(x, 1e-3));
    if (step % 8 != 4) continue;
    // At a pixel's centre the source has one shape, so the bloom must too.
    least_peak = std::min<double>(least_peak, bloom.At(0, static_cast<int>(x), 16));
    most_peak = std::max<double>(most_peak, bloom.At(0, static_cast<int>(x), 16));
  }
  CHECK(most_peak / least_peak < 1.02);
}

TEST_CASE("bloom has one size at every resolution") {
  double variance = 0;
  double total = 0;
  for (int glow = 0; glow < 6; ++glow) {
    variance += std::pow(0.8, -glow) * std::pow(0.04 / (1 << glow), 2);
    total += std::pow(0.8, -glow);
  }
  const double expected = std::sqrt(2 * variance / total);
  for (const int width : {500, 731, 1280}) {
    const Spot spot = MeasureSpot(
        GlareOf("glare.bloom", LightAt(width, width * 2 / 3, width / 2.0, width / 3.0)), 0);
    CHECK(spot.rms_radius / width == Near(expected, 0.02 * expected));
  }
}

TEST_CASE("bloom adds light, keeps it, or screens it") {
  const Frame light = LightAt(256, 128, 100.5, 60.5, 101);
  CHECK(Sum(ColourAfter("glare.bloom:intensity=0.5", light), 0) == Near(151, 1e-3));
  const Image kept = ColourAfter("glare.bloom:intensity=0.5,mix=conserve", light);
  CHECK(Sum(kept, 0) == Near(101, 1e-3));
  CHECK(Sum(kept, 3) == 256 * 128);

  const Frame flat = FrameOf(Image({33, 21, 4}, 0.5f));
  CHECK(MaxDifference(ColourAfter("glare.bloom:threshold=0,mix=conserve", flat),
                      flat.Get(kColour)) < 1e-6);
  CHECK(ColourAfter("glare.bloom:threshold=0,intensity=1,mix=screen", flat).At(0, 0, 0) ==
        Near(0.75, 1e-6));
  CHECK(ErrorOf([&] { RunPass("glare.bloom:intensity=2,mix=conserve", flat); }) ==
        Containing("at most 1"));
}

TEST_CASE("bloom's trail fades from frame to frame, and ends at a cut") {
  Chain chain = ChainOf("glare.bloom:threshold=0,intensity=1,mix=only,trail=0.75");
  Frame frame = LightAt(64, 64, 32, 32, 100);
  CHECK(Sum(RunFrame(chain, frame).frame.Get(kColour), 0) == Near(100, 1e-3));
  frame = LightAt(64, 64, 32, 32, 0);
  frame.info.number = 1;
  CHECK(Sum(RunFrame(chain, frame).frame.Get(kColour), 0) == Near(75, 1e-3));
  frame.info.number = 2;
  frame.info.cut = true;
  CHECK(Sum(RunFrame(chain, frame).frame.Get(kColour), 0) == 0);
}

}  // namespace
}  // namespace lensref::test

#include "tests/passes/run_pass.h"

namespace lensref::test {
namespace {

constexpr int kWidth = 96;
constexpr int kHeight = 40;

// A red card at 1 m slides 12 px a frame over a still wall at 4 m. Each has a ramp in green.
Frame SlidingCard(float time) {
  const float left = 20 + 12 * time;
  Frame frame = PaintFrame(kWidth, kHeight, [&](int x, int y) {
    const float along = static_cast<float>(x) - left;
    if (along < 0 || along >= 24 || y < 8 || y >= 32)
      return Surface{{0, static_cast<float>(x) / kWidth, 1, 1}, 4};
    return Surface{{1, along / 24, 0, 1}, 1, {-12.0f / kWidth, 0}};
  });
  frame.info.number = static_cast<int>(time);
  return frame;
}

Frame Flat(float value, int number, float depth = 2, int width = 20) {
  Frame frame =
      PaintFrame(width, 10, [&](int, int) { return Surface{{value, value, value, 1}, depth}; });
  frame.info.number = number;
  return frame;
}

Image SecondOf(std::string_view spec, const Frame& first, const Frame& second) {
  Chain chain = ChainOf(spec);
  RunFrame(chain, first);
  return RunFrame(chain, second).frame.Get(kColour).Clone();
}

TEST_CASE("temporal.reverse blends 0.6 of the new frame with its own last result") {
  Chain chain = ChainOf("temporal.reverse");
  CHECK(RunFrame(chain, Flat(1, 0)).frame.Get(kColour).At(0, 0, 0) == 1);
  CHECK(RunFrame(chain, Flat(0, 1)).frame.Get(kColour).At(0, 0, 0) == Near(0.4, 1e-6));
  CHECK(RunFrame(chain, Flat(0, 2)).frame.Get(kColour).At(0, 19, 9) == Near(0.16, 1e-6));
}

TEST_CASE("temporal.reverse follows a mover, and newly uncovered pixels use no history") {
  for (const Float2 jitter : {Float2{}, Float2{0.25f, -0.25f}}) {
    Frame dark = SlidingCard(1);
    dark.Set(kColour, Image({kWidth, kHeight, 4}, 0));
    dark.info.jitter = jitter;
    const Image result = SecondOf("temporal.reverse", SlidingCard(0), dark);
    const Frame now = SlidingCard(1);
    const Image expected = Paint(result.shape(), [&](int c, int x, int y) {
      const bool uncovered = x >= 20 && x < 32 && y >= 8 && y < 32;
      return uncovered ? 0 : 0.4f * now.Get(kColour).At(c, x, y);
    });
    CHECK(MaxDifference(result, expected) < 1e-5);
  }
}

TEST_CASE("temporal.reverse expects the depth that the camera's move gives") {
  Frame closer = Flat(0, 1, 1.5f);
  CHECK(SecondOf("temporal.reverse", Flat(1, 0), closer).At(0, 10, 5) == 0);
  closer.info.previous_camera = closer.info.camera;
  closer.info.camera.world_from_camera[2].w = -0.5f;
  CHECK(SecondOf("temporal.reverse", Flat(1, 0), closer).At(0, 10, 5) == Near(0.4, 1e-6));
}

TEST_CASE("temporal.reverse with jitter finds how much of a pixel an outline covers") {
  Chain chain = ChainOf("temporal.reverse:alpha=0.05");
  float value = 0;
  for (int number = 0; number < 200; ++number) {
    const float jitter = std::array{-0.375f, 0.125f, -0.125f, 0.375f}[number % 4];
    Frame frame = PaintFrame(8, 4, [&](int x, int) {
      return static_cast<float>(x) + 0.5f + jitter < 3.25f ? Surface{{1, 1, 1, 1}, 1}
                                                           : Surface{{0, 0, 0, 1}, 4};
    });
    frame.info.number = number;
    frame.info.jitter = {jitter, 0};
    value = RunFrame(chain, frame).frame.Get(kColour).At(0, 3, 2);
  }
  CHECK(value == Near(0.25, 0.03));
}

TEST_CASE("temporal.reverse forgets a pixel that is not finite") {
  CHECK(SecondOf("temporal.reverse", Flat(std::nanf(""), 0), Flat(0.5f, 1)).At(0, 3, 3) == 0.5f);
}

TEST_CASE("a cut or a resize equals a first frame") {
  Frame cut = Flat(0.25f, 1);
  cut.info.cut = true;
  for (const char* pass : {"temporal.reverse", "temporal.forward", "motion.accumulate"}) {
    for (const Frame& second : {cut, Flat(0.25f, 1, 2, 30)}) {
      CHECK(Identical(SecondOf(pass, Flat(1, 0), second), second.Get(kColour)));
    }
  }
}

TEST_CASE("temporal.forward lets the nearest win, and marks and fills the holes") {
  Chain chain = ChainOf("temporal.forward");
  CpuExecutor executor;
  chain.Run(SlidingCard(0), executor);
  const Frame now = SlidingCard(1);
  const ChainResult result = chain.Run(now, executor, /*dump=*/true);
  const Image mask = Paint({kWidth, kHeight},
                           [](int, int x, int y) { return x >= 20 && x < 32 && y >= 8 && y < 32; });
  CHECK(result.buffers.back().name == "holes");
  CHECK(Identical(*result.buffers.back().content, mask));

  const Image unfilled = Paint({kWidth, kHeight, 4}, [&](int c, int x, int y) {
    return now.Get(kColour).At(c, x, y) * (1 - mask.At(0, x, y));
  });
  CHECK(Identical(SecondOf("temporal.forward:fill=false", SlidingCard(0), now), unfilled));
  // The wall fills the holes, not the card.
  CHECK(Sum(result.frame.Get(kColour), 2) == Sum(now.Get(kColour), 2));
}

double MeanError(const Image& a, const Image& b) {
  const Image error = Paint(
      a.shape(), [&](int c, int x, int y) { return std::abs(a.At(c, x, y) - b.At(c, x, y)); });
  return (Sum(error, 0) + Sum(error, 1) + Sum(error, 2)) / (3.0 * a.width() * a.height());
}

TEST_CASE("temporal.warp makes in-between frames with no holes, and beats repeating a frame") {
  const Frame frame = SlidingCard(1);
  for (const auto& [spec, time] :
       {std::pair{"temporal.warp", 1 / 3.0f}, {"temporal.warp:time=-0.5", -0.5f}}) {
    const Frame warped = RunPass(spec, frame);
    const Frame truth = SlidingCard(1 + time);
    CHECK(Sum(warped.Get(kColour), 3) == kWidth * kHeight);
    CHECK(MeanError(warped.Get(kColour), truth.Get(kColour)) <
          0.4 * MeanError(frame.Get(kColour), truth.Get(kColour)));
    // The card lands exactly, over the wall, and its depth goes with it.
    for (int x = 0; x < kWidth; ++x) {
      if (truth.Get(kDepth).At(0, x, 20) != 1) continue;
      CHECK(warped.Get(kColour).At(1, x, 20) == Near(truth.Get(kColour).At(1, x, 20), 1e-6));
      CHECK(warped.Get(kDepth).At(0, x, 20) == 1);
    }
  }
  CHECK(Identical(ColourAfter("temporal.warp:time=0", frame), frame.Get(kColour)));
}

TEST_CASE("temporal.warp makes the other eye") {
  Frame frame = SlidingCard(1);
  frame.info.camera.lens = {.focal_length = 120, .sensor_width = kWidth};
  // 0.1 m to the right, the card is 12 px to the left and the wall 3 px.
  const Image right = ColourAfter("temporal.warp:baseline=0.1", frame);
  CHECK(right.At(1, 20 + 6, 20) == Near(6.0 / 24, 1e-6));
  CHECK(right.At(1, 70, 20) == Near(73.0 / kWidth, 1e-6));
  CHECK(Sum(right, 3) == kWidth * kHeight);
  CHECK(ColourAfter("temporal.warp:baseline=0.1,convergence=4", frame).At(1, 70, 20) ==
        Near(70.0 / kWidth, 1e-6));
}

TEST_CASE("temporal.warp refines its grid until it follows a curved flow") {
  const auto move = [](double x) { return 6 * std::sin(x / 9); };
  const Frame frame = PaintFrame(kWidth, kHeight, [&](int x, int) {
    return Surface{{static_cast<float>(x), 0, 0, 1}, 2, {static_cast<float>(-move(x) / kWidth), 0}};
  });
  const auto worst = [&](const std::string& tolerance) {
    const Image source = ColourAfter("temporal.warp:time=1,tolerance=" + tolerance, frame);
    double most = 0;
    for (int x = 8; x < kWidth - 8; ++x)
      most = std::max(most, std::abs(source.At(0, x, 9) + move(source.At(0, x, 9)) - x));
    return most;
  };
  CHECK(worst("0.125") < 0.125 + 1.0 / 16);
  CHECK(worst("8") > 0.4);
}

}  // namespace
}  // namespace lensref::test

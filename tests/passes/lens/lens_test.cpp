#include "tests/passes/run_pass.h"

namespace lensref::test {
namespace {

constexpr int kWidth = 161;
constexpr int kHeight = 90;

TEST_CASE("lens.chromatic keeps white white") {
  const Frame white = FrameOf(Image({kWidth, kHeight, 4}, 1));
  CHECK(MaxDifference(ColourAfter("lens.chromatic:shift=0.03,steps=7", white), white.Get(kColour)) <
        1e-6);
}

TEST_CASE("lens.chromatic moves red out and blue in, by the same amount at any number of steps") {
  const Frame frame = FrameOf(Paint({400, 300, 4}, [](int, int x, int y) {
    return std::abs(x - 349.5) < 6 && std::abs(y - 149.5) < 6;
  }));
  for (const std::string steps : {"1", "2", "9"}) {
    const Image result = ColourAfter("lens.chromatic:shift=0.01,steps=" + steps, frame);
    // 4 px at the corner, which is 250 px from the centre; the spot is at 150.
    CHECK(MeasureSpot(result, 0).x == Near(350 + 2.4, 0.08));
    CHECK(MeasureSpot(result, 1).x == Near(350, 0.08));
    CHECK(MeasureSpot(result, 2).x == Near(350 - 2.4, 0.08));
  }
}

double Deviation(const Image& image, int plane, double mean) {
  const Image squares = Paint(image.shape().WithChannels(1), [&](int, int x, int y) {
    return std::pow(image.At(plane, x, y) - mean, 2);
  });
  return std::sqrt(Sum(squares, 0) / (image.width() * image.height()));
}

TEST_CASE("lens.grain keeps the mean and has the stated deviation") {
  const Frame grey = FrameOf(Image({500, 400, 4}, 0.5f));
  for (const std::string colour : {"0", "0.5", "1"}) {
    const Image result = ColourAfter("lens.grain:amount=0.2,size=0.003,colour=" + colour, grey);
    CHECK(Deviation(result, 1, 0.5) == Near(0.1, 0.002));
    CHECK(result.At(3, 7, 7) == 0.5f);
  }
  // The mean of one frame's grains is itself noisy, so take that of many. At 1 the gain is clipped.
  for (const std::string amount : {"0.2", "1"}) {
    double sum = 0;
    for (int seed = 0; seed < 32; ++seed) {
      sum +=
          Sum(ColourAfter(
                  "lens.grain:size=0.002,amount=" + amount + ",seed=" + std::to_string(seed), grey),
              1);
    }
    CHECK(sum / (32 * 500 * 400) == Near(0.5, 0.001));
  }
  // Four grains to a pixel vary half as much.
  CHECK(Deviation(ColourAfter("lens.grain:amount=0.2,size=0.001", grey), 0, 0.5) ==
        Near(0.05, 0.001));
}

TEST_CASE("lens.grain is new in each frame, and the same for the same frame") {
  Frame frame = FrameOf(Image({200, 200, 4}, 1));
  const Image first = ColourAfter("lens.grain:size=0.005", frame);
  CHECK(Identical(first, ColourAfter("lens.grain:size=0.005", frame)));
  frame.info.number = 1;
  const Image second = ColourAfter("lens.grain:size=0.005", frame);
  const Image products = Paint({200, 200}, [&](int, int x, int y) {
    return (first.At(0, x, y) - 1) * (second.At(0, x, y) - 1);
  });
  CHECK(Sum(products, 0) / (200 * 200 * 0.12 * 0.12) == Near(0, 0.02));
}

TEST_CASE("neutral lens settings return the input bit for bit") {
  const Frame frame = FrameOf(Noise({33, 17, 4}));
  for (const char* spec :
       {"lens.distortion:k1=0", "lens.chromatic:shift=0", "lens.grain:amount=0"}) {
    CHECK(Identical(ColourAfter(spec, frame), frame.Get(kColour)));
  }
}

}  // namespace
}  // namespace lensref::test

#include "tests/passes/bilinear.h"
#include "tests/passes/run_pass.h"

namespace lensref::test {
namespace {

constexpr int kWidth = 161;
constexpr int kHeight = 90;
constexpr const char* kLens =
    "lens.distortion:k1=-0.1,k2=0.02,k3=-0.005,p1=0.01,p2=-0.004,zoom=1.1";

// Red and green are the pixel's own place, so a result shows where each pixel read.
Frame Places() {
  return PaintFrame(kWidth, kHeight, [](int x, int y) {
    return Surface{{static_cast<float>(x) + 0.5f, static_cast<float>(y) + 0.5f, 0, 1},
                   x < 40 ? 1.0f : 3.0f};
  });
}

// Where kLens puts a point, in the form that OpenCV documents.
std::array<double, 2> BrownConrady(double px, double py) {
  const double unit = std::hypot(kWidth, kHeight) / 2;
  const double x = (px - kWidth / 2.0) / unit;
  const double y = (py - kHeight / 2.0) / unit;
  const double r2 = x * x + y * y;
  const double radial = 1 - 0.1 * r2 + 0.02 * r2 * r2 - 0.005 * r2 * r2 * r2;
  return {kWidth / 2.0 + 1.1 * unit * (x * radial + 2 * 0.01 * x * y - 0.004 * (r2 + 2 * x * x)),
          kHeight / 2.0 + 1.1 * unit * (y * radial + 0.01 * (r2 + 2 * y * y) - 2 * 0.004 * x * y)};
}

// The largest `error(x, y)` away from the border.
double WorstInside(int margin, const std::function<double(int, int)>& error) {
  const Image errors = Paint({kWidth - 2 * margin, kHeight - 2 * margin},
                             [&](int, int x, int y) { return error(x + margin, y + margin); });
  return MaxDifference(errors, Image(errors.shape(), 0));
}

TEST_CASE("lens.distortion puts each point where Brown-Conrady says") {
  const Image source = ColourAfter(kLens, Places());
  CHECK(WorstInside(6, [&](int x, int y) {
          const auto [to_x, to_y] = BrownConrady(source.At(0, x, y), source.At(1, x, y));
          return std::hypot(to_x - x - 0.5, to_y - y - 0.5);
        }) < 1e-4);
}

TEST_CASE("lens.distortion's inverse is the bilinear lookup through the model") {
  const Frame frame = FrameOf(Noise({kWidth, kHeight, 4}));
  const Image expected = Paint({kWidth, kHeight, 4}, [&](int c, int x, int y) {
    const auto [from_x, from_y] = BrownConrady(x + 0.5, y + 0.5);
    return BilinearAt(frame.Get(kColour), c, from_x, from_y);
  });
  CHECK(MaxDifference(ColourAfter(kLens + std::string(",inverse=true"), frame), expected) < 2e-5);
}

TEST_CASE("lens.distortion and its inverse make a round trip") {
  const Image back = ColourAfter(kLens + std::string(",inverse=true"), RunPass(kLens, Places()));
  CHECK(WorstInside(8, [&](int x, int y) {
          return std::hypot(back.At(0, x, y) - x - 0.5, back.At(1, x, y) - y - 0.5);
        }) < 2e-3);
}

TEST_CASE("lens.distortion carries depth by nearest sample") {
  const Frame result = RunPass(kLens, Places());
  CHECK(WorstInside(0, [&](int x, int y) {
          const float from = result.Get(kColour).At(0, x, y);
          return std::abs(from - 40) < 0.01f
                     ? 0
                     : result.Get(kDepth).At(0, x, y) - (from < 40 ? 1.0f : 3.0f);
        }) == 0);
}

TEST_CASE("lens.distortion reads outside the picture by its edge mode") {
  // At half size, pixel 10 reads 60 px to the left of the picture's first pixel.
  const auto outside = [](const std::string& edge) {
    return ColourAfter("lens.distortion:k1=0,zoom=0.5,edge=" + edge, Places()).At(0, 10, 45);
  };
  CHECK(outside("clamp") == Near(0.5, 1e-4));
  CHECK(outside("mirror") == Near(59.5, 1e-4));
  CHECK(outside("repeat") == Near(kWidth - 59.5, 1e-4));
  CHECK(outside("constant") == 0);
}

TEST_CASE("lens.distortion keeps pixels in order where the model folds") {
  const Image source = ColourAfter("lens.distortion:k1=-1", Places());
  // Past the rim they are equal, but for rounding.
  for (int x = 1; x < kWidth; ++x) CHECK(source.At(0, x, 45) > source.At(0, x - 1, 45) - 1e-4f);
}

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

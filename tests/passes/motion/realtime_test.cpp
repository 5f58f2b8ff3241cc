// What motion.realtime does that the other techniques do not.
#include <complex>

#include "tests/passes/motion/frames.h"

namespace lensref::test {
namespace {

constexpr Float4 kRed = {1, 0, 0, 1};
constexpr Float4 kGreen = {0, 1, 0, 1};

// A white spoke, 6 px wide, that points right from the middle and has just turned clockwise.
Frame Spoke(double turn) {
  return PaintFrame(160, 160, [=](int x, int y) {
    const std::complex<double> arm(x - 79.5, y - 79.5), move = arm - arm * std::polar(1.0, -turn);
    if (arm.real() < 0 || arm.real() > 70 || std::abs(arm.imag()) > 3) return Surface{kBlack, 4};
    return Surface{
        kWhite, 1,
        VelocityOf({static_cast<float>(move.real()), static_cast<float>(move.imag())}, 160, 160)};
  });
}

TEST_CASE("motion.realtime sweeps a spoke through a sector, from previous vectors alone") {
  for (const double turn : {1.0, -2.0, 2.8}) {
    CAPTURE(turn);
    const auto error = [&](std::string_view pass) {
      const Image image = ColourAfter(pass, Spoke(turn));
      double worst = 0;
      for (const double radius : {30.0, 50.0, 66.0}) {
        const std::complex<double> place = std::polar(radius, -turn / 4) + std::complex(80.0, 80.0);
        // A point is covered for the spoke's width out of the arc that passes it.
        const double covered = 6 / (radius * std::abs(turn) / 2);
        const float seen =
            image.At(0, static_cast<int>(place.real()), static_cast<int>(place.imag()));
        worst = std::max(worst, std::abs(seen / covered - 1));
      }
      return worst;
    };
    CHECK(error("motion.realtime") < 0.2);
    CHECK(Sum(ColourAfter("motion.realtime", Spoke(turn)), 0) == Near(6 * 70, 6 * 70 * 0.03));
    if (turn > 2) CHECK(error("motion.tiled") > 0.5);
  }
}

TEST_CASE("motion.realtime hides one mover behind another for as long as they overlap") {
  // Red is over (80, 80) for the second half of the exposure, and green for the third quarter.
  for (const float red_depth : {0.5f, 2.0f}) {
    const Frame frame = MoversOverGround(
        160, 160,
        {{{60, 70, 40, 20}, {80, 0}, kRed, red_depth}, {{70, 100, 20, 20}, {0, 160}, kGreen, 1}});
    const Image image = ColourAfter("motion.realtime", frame);
    CHECK(image.At(0, 80, 80) == Near(red_depth < 1 ? 0.5 : 0.25, 0.03));
    CHECK(image.At(1, 80, 80) == Near(red_depth < 1 ? 0 : 0.25, 0.03));
  }
}

TEST_CASE("motion.realtime sweeps a long streak over still ground, evenly") {
  for (const float depth : {1.0f, 4.0f}) {
    const Frame frame = MoversOverGround(640, 40, {{{500, 0, 4, 40}, {400, 0}, kWhite, depth}});
    const Image result = ColourAfter("motion.realtime", frame);
    for (int x = 305; x < 499; ++x) CHECK(result.At(0, x, 17) == Near(0.02, 1e-4));
    CHECK(result.At(0, 297, 17) == 0);
    CHECK(result.At(0, 506, 17) == 0);
    CHECK(Sum(result, 0) == Near(4 * 40, 1));
  }
}

TEST_CASE("motion.realtime draws a pan evenly, and keeps a drift of less than a pixel") {
  // The light passes 30.5 px of its row, and rises by 0.4 px meanwhile.
  const Image result = ColourAfter("motion.realtime", Pan({61, 0.8f}));
  for (int x = 71; x < 100; ++x) {
    CAPTURE(x);
    const double risen = 0.4 * (100 - x) / 30.5;
    CHECK(result.At(0, x, 100) == Near((1 - risen) / 30.5, 1e-5));
    CHECK(result.At(0, x, 99) == Near(risen / 30.5, 1e-5));
  }
  CHECK(Sum(result, 0) == Near(1, 1e-4));
}

TEST_CASE("motion.realtime carries a stripe on behind what a mover uncovers") {
  const Frame frame = PaintFrame(96, 64, [](int x, int y) {
    if (x >= 60 && x < 68) return Surface{kBlack, 1, VelocityOf({64, 0}, 96, 64)};
    return Surface{y < 32 ? kRed : kGreen, 4};
  });
  const Image image = ColourAfter("motion.realtime", frame);
  // The bar covers column 63 for the last 4.5 px of its 32.
  CHECK(image.At(0, 63, 26) == Near(1 - 4.5 / 32, 0.03));
  CHECK(image.At(1, 63, 37) == Near(1 - 4.5 / 32, 0.03));
}

TEST_CASE("motion.realtime cuts a streak that is too long for it, and says so") {
  Chain chain = ChainOf("motion.realtime");
  const ChainResult result =
      RunFrame(chain, MoversOverGround(1300, 8, {{{1250, 0, 8, 8}, {2400, 0}}}));
  CHECK(result.passes[0].truncation.largest == Near(1200 - 960, 0.01));
  CHECK(MeasureSpot(result.frame.Get(kColour), 0).x == Near(1254 - 480, 10));
}

}  // namespace
}  // namespace lensref::test

// What dof.realtime does that the other techniques do not.
#include "tests/passes/dof/frames.h"

namespace lensref::test {
namespace {

TEST_CASE("dof.realtime draws a highlight as a flat shape with a sharp edge") {
  Frame frame = PointFrame(96, DepthOfCoc(16), 500);
  const Image round = ColourAfter("dof.realtime", frame);
  CHECK(Ripple(round, 14, 500 * DiscHeight(16)) < 1e-3);
  CHECK(AtPolar(round, 18, 30) == 0);

  frame.info.camera.lens.aperture.squeeze = 2;
  const Image squeezed = ColourAfter("dof.realtime", frame);
  CHECK(Outline(squeezed, 0, 1000 * DiscHeight(16)) == Near(16, 0.2));
  CHECK(Outline(squeezed, 90, 1000 * DiscHeight(16)) == Near(8, 0.2));
}

// The ray that lands s px right of the lamp passes a surface of CoC c at s (1 - c / 16) px.
TEST_CASE("dof.realtime cuts a highlight where its rays meet a card, sharp or blurred") {
  for (const double card : {0.0, -2.5, -16.0}) {
    CAPTURE(card);
    const Frame frame = PaintFrame(128, 64, [&](int x, int y) {
      if (x > 70) return Surface{kBlack, DepthOfCoc(card)};
      return Surface{x == 60 && y == 32 ? Float4{500, 0, 0, 1} : kBlack, DepthOfCoc(16)};
    });
    const double cut = 10.5 / (1 - card / 16);
    const Image image = ColourAfter("dof.realtime", frame);
    CHECK(image.At(0, 60 + static_cast<int>(cut) - 1, 32) == Near(500 * DiscHeight(16), 0.01));
    CHECK(image.At(0, 60 + static_cast<int>(cut) + 2, 32) == Near(0, 1e-3));
    CHECK(Sum(image, 0) == Near(500 * (1 - DiscBeyond(cut, 16)), 10));
  }
}

TEST_CASE("dof.realtime keeps a sharp card's share of a filtered edge out of the blur") {
  const Frame frame = PaintFrame(128, 24, [](int x, int) {
    if (x == 64) return Surface{{0.4f, 0, 0.6f, 1}, DepthOfCoc(12)};
    return x < 64 ? Surface{kRed, 2} : Surface{kBlue, DepthOfCoc(12)};
  });
  const auto glow = [&](std::string_view pass) { return ColourAfter(pass, frame).At(0, 68, 12); };
  CHECK(glow("dof.realtime") < 0.4 * glow("dof.hybrid"));
  CHECK(ColourAfter("dof.realtime", frame).At(0, 64, 12) == Near(0.4, 0.12));
}

// A straight edge of a pixel lets out the mean of max(x, 0) over the disc, which is 2 r / (3 pi).
TEST_CASE("dof.realtime blurs by a radius of less than a pixel") {
  for (const double radius : {0.1, 0.25, 0.5, 0.75, 1.0}) {
    CAPTURE(radius);
    const Frame frame = PaintFrame(
        32, 16, [&](int x, int) { return Surface{x < 16 ? kRed : kBlack, DepthOfCoc(radius)}; });
    const double share = 2 * radius / (3 * std::numbers::pi);
    CHECK(ColourAfter("dof.realtime", frame).At(0, 16, 8) == Near(share, 0.2 * share));
  }
}

TEST_CASE("dof.realtime carries a stripe on behind a near wire") {
  const Frame frame = PaintFrame(96, 64, [](int x, int y) {
    return x >= 46 && x < 50 ? Surface{kBlack, 1} : Surface{y < 32 ? kRed : kBlue, 2};
  });
  const Image image = ColourAfter("dof.realtime", frame);
  const double clear = 2 * DiscBeyond(2, kCocAt1m);
  CHECK(image.At(0, 48, 29) == Near(clear, 0.03));
  CHECK(image.At(2, 48, 34) == Near(clear, 0.03));
}

TEST_CASE("dof.realtime shows nothing through a card as it passes from layer to layer") {
  for (int step = 0; step <= 20; ++step) {
    const double radius = 2 + step / 5.0;
    CAPTURE(radius);
    const Frame frame = PaintFrame(96, 16, [&](int x, int) {
      return x < 48 ? Surface{kRed, DepthOfCoc(-radius)} : Surface{kBlue, DepthOfCoc(10)};
    });
    const Image image = ColourAfter("dof.realtime", frame);
    for (int x = 36; x < 60; ++x)
      CHECK(image.At(0, x, 8) == Near(DiscBeyond(x + 0.5 - 48, radius), 0.06));
  }
}

}  // namespace
}  // namespace lensref::test

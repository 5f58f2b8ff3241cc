#include <algorithm>
#include <limits>

#include "tests/passes/run_pass.h"

namespace lensref::test {
namespace {

Float4 Mapped(const std::string& settings, Float4 colour) {
  const Frame frame = PaintFrame(1, 1, [&](int, int) { return Surface{colour}; });
  const Image result = ColourAfter("display.tonemap:" + settings, frame);
  return {result.At(0, 0, 0), result.At(1, 0, 0), result.At(2, 0, 0), result.At(3, 0, 0)};
}

float Grey(const std::string& settings, float light) {
  return Mapped(settings, {light, light, light, 1}).y;
}

TEST_CASE("display.tonemap gives the published curve values") {
  CHECK(Grey("curve=reinhard,srgb=false", 1) == 0.5f);
  CHECK(Grey("curve=reinhard,srgb=false,exposure=1", 1.5f) == 0.75f);
  CHECK(Grey("curve=aces,srgb=false", 0.18f) == Near(0.26690, 1e-5));
  CHECK(Grey("curve=aces,srgb=false", 1) == Near(0.80380, 1e-5));
  // AgX puts middle grey at about half the signal, and is white 6.5 stops above it.
  CHECK(Grey("curve=agx", 0.18f) == Near(0.5, 0.005));
  CHECK(Grey("curve=agx", 16.3f) == Near(1, 0.002));
  CHECK(Grey("curve=agx", 0) == Near(0, 1e-9));
  // PBR Neutral takes off the 0.04 of Fresnel reflection, and changes nothing else below its knee.
  const Float4 base = Mapped("curve=neutral,srgb=false", {0.8f, 0.5f, 0.1f, 1});
  CHECK(base.x == Near(0.76, 1e-6));
  CHECK(base.z == Near(0.06, 1e-6));
  const Float4 bright = Mapped("curve=neutral,srgb=false", {4, 0, 0, 1});
  CHECK(bright.x == Near(0.983448, 1e-6));
  CHECK(bright.y == Near(0.306362, 1e-5));
}

TEST_CASE("display.tonemap encodes as sRGB does") {
  const Frame ramp = FrameOf(Paint({1001, 1, 4}, [](int plane, int x, int) {
    return plane == 3 ? 1.0f : std::pow(static_cast<float>(x) / 1000, 3.0f);
  }));
  const Frame result = RunPass("display.tonemap:curve=clamp", ramp);
  const Image expected = Paint({1001, 1, 4}, [&](int plane, int x, int) {
    const double light = ramp.Get(kColour).At(plane, x, 0);
    return light <= 0.0031308 ? 12.92 * light : 1.055 * std::pow(light, 1 / 2.4) - 0.055;
  });
  CHECK(MaxDifference(result.Get(kColour), expected) < 1e-6);
  CHECK(result.Get(kColour).At(0, 1000, 0) == 1);
  CHECK(result.info.display_encoded);
}

TEST_CASE("display.tonemap maps a half-covered surface as the surface itself") {
  const Float4 half = Mapped("curve=agx", {1, 1, 1, 0.5f});
  CHECK(half.y == Near(Grey("curve=agx", 2) / 2, 1e-6));
  CHECK(half.w == 0.5f);
  CHECK(Mapped("curve=agx", {2, 2, 2, 0}).y == Grey("curve=agx", 2));
}

TEST_CASE("display.tonemap shows any input") {
  for (const std::string curve : {"agx", "aces", "reinhard", "neutral", "clamp"}) {
    CHECK(Grey("curve=" + curve, std::numeric_limits<float>::infinity()) == Near(1, 0.002));
    CHECK(Grey("curve=" + curve, std::numeric_limits<float>::quiet_NaN()) == Near(0, 1e-6));
    CHECK(Grey("curve=" + curve, -1) == Near(0, 1e-6));
  }
}

}  // namespace
}  // namespace lensref::test

#include <limits>

#include "optics/camera.h"
#include "optics/depth_encoding.h"
#include "tests/support/check.h"

namespace lensref::test {
namespace {

const Lens kFifty{.focal_length = 50, .sensor_width = 36, .f_number = 2, .focus_distance = 2};

TEST_CASE("the CoC has its worked values") {
  CHECK(kFifty.Coc(1, 1920) == Near(-17.09, 0.005));
  CHECK(kFifty.Coc(2, 1920) == 0);
  CHECK(kFifty.Coc(4, 1920) == Near(8.55, 0.005));
  const double in_millimetres = 50.0 * 50 / (2 * 2 * (2000 - 50)) * (1 - 2000.0 / 1000) * 1920 / 36;
  CHECK(kFifty.Coc(1, 1920) == Near(in_millimetres, 1e-4));

  Lens other = kFifty;
  other.breathing = true;
  CHECK(other.Coc(1, 1920) == Near(in_millimetres, 1e-4));
  CHECK(other.ApertureRadius() == Near(0.0125, 1e-8));
  other.f_number = 4;
  CHECK(other.Coc(1, 1920) == Near(in_millimetres / 2, 1e-4));
}

TEST_CASE("a lens that cannot exist is refused") {
  constexpr float kNan = std::numeric_limits<float>::quiet_NaN();
  for (const float bad : {0.0f, -1.0f, kNan}) {
    CHECK(ErrorOf([&] { kFifty.Coc(bad, 1920); }) == Containing("depth"));
    CHECK(ErrorOf([&] { Lens{.focal_length = bad}.Coc(1, 1920); }) == Containing("focal_length"));
    CHECK(ErrorOf([&] { Lens{.sensor_width = bad}.Coc(1, 1920); }) == Containing("sensor_width"));
    CHECK(ErrorOf([&] { Lens{.f_number = bad}.Coc(1, 1920); }) == Containing("f_number"));
  }
  CHECK(ErrorOf([] { kFifty.Coc(1, 0); }) == Containing("width"));
  CHECK(ErrorOf([] { Lens{.f_number = 2, .focus_distance = 0.05f}.Validate(); }) ==
        Containing("must be greater than focal_length"));
}

TEST_CASE("aperture samples fill the opening evenly") {
  const auto wedge = std::make_shared<ApertureMask>(2, 2, std::vector<float>{1, 0, 0.5f, 0.25f});
  const Aperture shapes[] = {{},
                             {.blades = 6},
                             {.blades = 5, .rotation = 20, .curvature = 0.4f},
                             {.blades = 3, .squeeze = 2},
                             {.mask = wedge}};
  CHECK(shapes[1].Area() == Near(1.5 * std::sqrt(3.0), 1e-5));
  CHECK(shapes[1].Gauge({0, -1}) == Near(1, 1e-5));
  const auto probe = [](Float2 p) { return p.x * p.x + p.y + p.x * p.y * p.y + p.y * p.y * p.y; };
  for (const Aperture& aperture : shapes) {
    constexpr int kSide = 300;
    double area = 0, integral = 0, mean = 0;
    for (int i = 0; i < kSide * kSide; ++i) {
      const int row = i / kSide;
      const float u = (static_cast<float>(i % kSide) + 0.5f) / kSide;
      const float v = (static_cast<float>(row) + 0.5f) / kSide;
      const Float2 point{2 * u - 1, 2 * v - 1};
      area += aperture.Transmission(point) * 4 / (kSide * kSide);
      integral += aperture.Transmission(point) * probe(point) * 4 / (kSide * kSide);
      mean += probe(aperture.Sample(u, v)) / (kSide * kSide);
    }
    CHECK(aperture.Area() == Near(area, 0.01));
    CHECK(mean == Near(integral / area, 0.004));
  }
}

TEST_CASE("shutter times have equal weight") {
  CHECK(Shutter{.angle = 180}.Time(0) == -0.5f);
  CHECK(Shutter{.angle = 180}.Time(1) == 0);
  CHECK(Shutter{.angle = 180, .timing = ShutterTiming::kCentred}.Time(0.5f) == 0);
  const Shutter triangle{.angle = 360,
                         .timing = ShutterTiming::kLeading,
                         .shape = ShutterShape::kTrapezoid,
                         .ramp = 0.5f};
  CHECK(triangle.Time(0.125f) == Near(0.25, 1e-6));
  const Shutter rising{.angle = 360, .timing = ShutterTiming::kLeading, .curve = {0, 1}};
  CHECK(rising.Time(0.25f) == Near(0.5, 1e-6));
}

TEST_CASE("device depth decodes by its projection") {
  CHECK(DeviceDepth{1, 101, false, true}.Decode(0.5) == Near(51, 1e-9));
  CHECK(DeviceDepth{1, 101}.Decode(0.5) == Near(1.980, 5e-4));
  const DeviceDepth reversed_infinite{.near_plane = 0.5f, .reversed = true};
  CHECK(reversed_infinite.Decode(0.1) == Near(5, 1e-9));
  CHECK(reversed_infinite.Encode(5) == Near(0.1, 1e-9));
  CHECK(std::isinf(reversed_infinite.Decode(0)));
}

}  // namespace
}  // namespace lensref::test

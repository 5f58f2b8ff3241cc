#include "optics/shutter.h"

#include <algorithm>

#include "base/params.h"

namespace lensref {
namespace {

// Where, from 0 to 1, the area under a polyline reaches `share` of its total. `knot(i)` gives the
// place and height of its corners.
template <class Knot>
float InvertPolyline(size_t count, const Knot& knot, float share) {
  const auto area = [&](size_t i) {
    return (knot(i + 1).x - knot(i).x) * (knot(i).y + knot(i + 1).y) / 2;
  };
  float total = 0;
  for (size_t i = 0; i + 1 < count; ++i) total += area(i);
  float left = share * total;
  size_t i = 0;
  for (; i + 2 < count && left >= area(i); ++i) left -= area(i);
  const Float2 from = knot(i);
  const Float2 to = knot(i + 1);
  if (left <= 0 || area(i) <= 0) return from.x;
  const float slope = (to.y - from.y) / (to.x - from.x);
  const float height = std::sqrt(std::max(from.y * from.y + 2 * slope * left, 0.0f));
  return std::min(from.x + 2 * left / (from.y + height), to.x);
}

}  // namespace

void Shutter::Declare(ParamTable& table) {
  table.Number("shutter_angle", angle, {0, 3600}, "degrees",
               "Open time, where 360 is one frame; 0 gives no motion blur");
  table.Choice("shutter_timing", timing, {"trailing", "centred", "leading"},
               "Whether the frame's time is the end, middle or start of the exposure");
  table.Choice("shutter_shape", shape, {"box", "trapezoid"}, "How the shutter opens and closes");
  table.Number("shutter_ramp", ramp, {0, 0.5}, "",
               "Share of the open time on each slope of a trapezoid");
  table.List("shutter_curve", curve, {0, 1e6}, "",
             "Transmission at even steps from opening to closing; replaces shutter_shape");
  table.Number("rolling_shutter", rolling, {-1, 1}, "frames",
               "Time to read from the top row to the bottom one");
}

void Shutter::Validate() const {
  constexpr size_t kMostKnots = 256;
  if (curve.empty()) return;
  if (curve.size() < 2 || curve.size() > kMostKnots || *std::ranges::max_element(curve) <= 0) {
    Fail("shutter_curve needs 2 to {} values, and one above 0", kMostKnots);
  }
}

float Shutter::Opens() const {
  if (timing == ShutterTiming::kLeading) return 0;
  return timing == ShutterTiming::kCentred ? -Duration() / 2 : -Duration();
}

float Shutter::Time(float share) const {
  if (!curve.empty()) {
    const float step = 1 / static_cast<float>(curve.size() - 1);
    share = InvertPolyline(
        curve.size(), [&](size_t i) { return Float2{static_cast<float>(i) * step, curve[i]}; },
        share);
  } else if (shape == ShutterShape::kTrapezoid) {
    const Float2 knots[] = {{0, 0}, {ramp, 1}, {1 - ramp, 1}, {1, 0}};
    share = InvertPolyline(4, [&](size_t i) { return knots[i]; }, share);
  }
  return Opens() + share * Duration();
}

}  // namespace lensref

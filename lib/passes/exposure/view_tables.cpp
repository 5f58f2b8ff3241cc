#include <algorithm>
#include <bit>
#include <numeric>

#include "passes/exposure/views.h"

namespace lensref {
namespace {

// One of the first three dimensions of the Sobol sequence. Any power of two of its first points is
// well spread, in all three at once.
float Sobol(uint32_t index, int dimension) {
  uint32_t bits = 0;
  uint32_t direction = 1U << 31;
  uint32_t earlier = 0;
  for (; index != 0; index >>= 1) {
    if ((index & 1) != 0) bits ^= direction;
    const uint32_t next[] = {direction >> 1, direction ^ (direction >> 1),
                             earlier == 0 ? 3U << 30 : direction ^ earlier ^ (earlier >> 2)};
    earlier = direction;
    direction = next[dimension];
  }
  return static_cast<float>(bits) * 0x1p-32f;
}

// Evenly spaced for any count, in the order of the third dimension.
std::vector<float> EvenShares(int count) {
  std::vector<int> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [](int i) { return Sobol(i, 2); });
  std::vector<float> shares(count);
  for (int rank = 0; rank < count; ++rank)
    shares[order[rank]] = (static_cast<float>(rank) + 0.5f) / static_cast<float>(count);
  return shares;
}

float Fraction(double value) { return static_cast<float>(value - std::floor(value)); }

Image Views(const ViewModel& model, const Aperture& aperture, const Shutter& shutter) {
  const int levels = std::bit_width(static_cast<unsigned>(model.most_views));
  Image table({model.most_views, levels, 4, 2}, 0);
  for (int level = 0; level < levels; ++level) {
    const int count = model.ViewsAt(level);
    const float half_step = 0.5f / static_cast<float>(std::bit_ceil(static_cast<unsigned>(count)));
    const std::vector<float> times = EvenShares(count);
    for (int i = 0; i < count; ++i) {
      const Float2 lens = aperture.Sample(Sobol(i, 0) + half_step, Sobol(i, 1) + half_step);
      // Steps of the plastic number's reciprocals, which are unrelated to the Sobol points.
      const float entry[] = {
          lens.x,
          lens.y,
          shutter.Time(times[i]),
          (static_cast<float>(i) + 0.5f) / static_cast<float>(std::min(count, kProbeViews)),
          std::clamp(Fraction(0.5 + 0.7548776662 * i), 0.02f, 0.98f),
          std::clamp(Fraction(0.5 + 0.5698402910 * i), 0.02f, 0.98f)};
      for (int plane = 0; plane < 6; ++plane) table.At(plane, i, level) = entry[plane];
    }
  }
  return table;
}

Image ApertureTable(const ViewModel& model, const Aperture& aperture) {
  const int side = model.aperture == ApertureKind::kDisc ? 1 : 192;
  const auto place = [&](int i) {
    return ((static_cast<float>(i) + 0.5f) / static_cast<float>(side) * 2 - 1) * kApertureSpan;
  };
  Image table({side, side, 1});
  for (int y = 0; y < side; ++y) {
    for (int x = 0; x < side; ++x) {
      const Float2 point{place(x), place(y)};
      table.At(0, x, y) = aperture.mask ? aperture.Transmission(point) : aperture.Gauge(point);
    }
  }
  return table;
}

Image Knots(const Shutter& shutter) {
  Image table({kPathPieces + 1, 1, 1});
  for (int i = 0; i <= kPathPieces; ++i)
    table.At(0, i, 0) = shutter.Time(static_cast<float>(i) / kPathPieces);
  return table;
}

}  // namespace

ViewTables AddViewTables(Plan& plan, const ViewModel& model, const Aperture& aperture,
                         const Shutter& shutter) {
  return {plan.Table("view_table", Share(Views(model, aperture, shutter))),
          plan.Table("aperture", Share(ApertureTable(model, aperture))),
          plan.Table("knots", Share(Knots(shutter)))};
}

}  // namespace lensref

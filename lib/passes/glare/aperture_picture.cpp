#include "passes/glare/aperture_picture.h"

#include <algorithm>

#include "base/parallel.h"
#include "passes/common/pixel_mean.h"

namespace lensref {

Image AperturePicture(const Aperture& aperture, int side, float radius, float softness) {
  Image picture({side, side});
  const auto offset = [&](int i) {
    return static_cast<float>(i) - static_cast<float>(side - 1) / 2;
  };
  const auto transmission = [&](Float2 point) {
    return aperture.Transmission(point * (1 / radius));
  };
  // The gauge changes fastest across a squeezed triangle.
  const float steepest = 2 * aperture.squeeze;
  ParallelFor(side, 32, [&](Range rows) {
    for (int y = rows.begin; y < rows.end; ++y) {
      for (int x = 0; x < side;) {
        const Float2 point = {offset(x), offset(y)};
        if (aperture.mask) {
          picture.At(0, x++, y) = MeanOverPixel(transmission, point, 4);
          continue;
        }
        const float inside = radius - aperture.Gauge(point);
        const float t = std::clamp(inside / softness + 0.5f, 0.0f, 1.0f);
        // Far from the edge, a whole stretch of the row has one value.
        const int same =
            std::clamp(static_cast<int>((std::abs(inside) - softness) / steepest), 1, side - x);
        std::fill_n(picture.Row(0, y) + x, same, t * t * (3 - 2 * t));
        x += same;
      }
    }
  });
  return picture;
}

}  // namespace lensref

#include "optics/depth_encoding.h"

#include <cmath>

#include "base/error.h"

namespace lensref {
namespace {

// Stored depth is linear in this.
double Linear(const DeviceDepth& device, double depth) {
  return device.orthographic ? depth : 1 / depth;
}

}  // namespace

void DeviceDepth::Validate() const {
  if (!(far_plane > near_plane) || !(orthographic ? near_plane >= 0 : near_plane > 0)) {
    Fail("device depth needs 0 < near < far, not near {} and far {}", near_plane, far_plane);
  }
  if (orthographic && std::isinf(far_plane)) Fail("orthographic depth needs a finite far plane");
}

double DeviceDepth::Bias() const { return Linear(*this, reversed ? far_plane : near_plane); }

double DeviceDepth::Scale() const {
  return Linear(*this, reversed ? near_plane : far_plane) - Bias();
}

double DeviceDepth::Decode(double stored) const { return Linear(*this, stored * Scale() + Bias()); }

double DeviceDepth::Encode(double depth) const { return (Linear(*this, depth) - Bias()) / Scale(); }

}  // namespace lensref

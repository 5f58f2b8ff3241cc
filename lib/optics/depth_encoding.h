#pragma once

#include <limits>

namespace lensref {

// How a GPU stores depth: 0 at the near plane and 1 at the far one, unless reversed.
struct DeviceDepth {
  float near_plane = 0.1f;                                   // m
  float far_plane = std::numeric_limits<float>::infinity();  // m
  bool reversed = false;
  bool orthographic = false;

  void Validate() const;

  // Between the stored value and metres along the axis.
  double Decode(double stored) const;
  double Encode(double depth) const;

  // In perspective, 1 / depth = stored * scale + bias. Orthographic, that is depth itself.
  double Scale() const;
  double Bias() const;
};

}  // namespace lensref

// What the depth-of-field cases share.
#pragma once

#include "check/chart.h"

namespace lensref::check {

// 50 mm at f/2 on a 36 mm sensor, focused at 2 m.
inline Camera DofCamera() { return {.lens = {.f_number = 2, .focus_distance = 2}}; }

inline double RadiusAt(float depth, int width = 1920) {
  return std::abs(DofCamera().lens.Coc(depth, width));
}

// The cases on a point's bokeh: its size, shape and energy.
std::vector<Case> BokehCases();

}  // namespace lensref::check

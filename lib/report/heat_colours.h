#pragma once

#include <array>

namespace lensref {

// Evenly spaced sRGB colours for 0 to 1. They rise steadily in lightness, so that a map reads the
// same in grey and to colour-blind eyes.
inline constexpr std::array<std::array<int, 3>, 6> kHeatColours = {
    {{0, 0, 0}, {52, 18, 110}, {140, 36, 130}, {224, 74, 96}, {254, 160, 80}, {255, 252, 200}}};

}  // namespace lensref

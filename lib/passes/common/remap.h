// Moving a frame's pixels. `offsets` holds, for each pixel, how far away its source lies, in
// pixels.
#pragma once

#include "graph/plan.h"

namespace lensref {

// Moves colour, with bilinear filtering.
void RemapColour(Plan& plan, const Buffer& offsets);

// Whether the frame has depth, vectors or a CoC.
bool HasSurfaceData(const Plan& plan);
// Moves those by nearest sample: an average of two surfaces' depths belongs to neither.
void RemapSurfaceData(Plan& plan, const Buffer& offsets);

}  // namespace lensref

// A guess at what lies behind each edge, for both real-time passes. From each texel it walks eight
// ways to the first farther surface that the blur can uncover, and blends what it finds.
#pragma once

#include "graph/plan.h"

namespace lensref::realtime {

// A pixel is uncovered if the parallax between two surfaces is its distance from their edge. Steps
// grow by half, so a smaller share of that distance counts. Not round, so that round speeds do not
// tie.
inline constexpr float kLeastParallax = 0.613f;

// Pixels along a texel of the backdrop, behind near blur and behind movers.
inline constexpr int kCocSide = 2, kArcSide = 4;

struct BackdropSearch {
  float exposure;      // Turns a difference of shifts into pixels of parallax.
  float widest_shift;  // The largest such difference.
  float least_shift;   // Nothing is sought behind a surface whose shift is smaller.
};

struct Backdrop {
  Buffer colour, depth;
};

// `surfaces` is laid out as arcs are: a shift in x and y, a spin, and anything that rises with
// depth. If it has one channel, that is a CoC, which is the depth and, before the focus, the shift.
// Where nothing is found, a texel holds the farthest of its own pixels.
Backdrop AddBackdrop(Plan& plan, const Buffer& colour, const Buffer& surfaces,
                     const BackdropSearch& search);

}  // namespace lensref::realtime

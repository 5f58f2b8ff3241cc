// Timing passes through the library, for the suites that do.
#pragma once

#include "frame/frame.h"
#include "graph/chain.h"
#include "tests/bench/bench.h"

namespace lensref::bench {

// A scene's pinhole frame, with one layer.
Frame PinholeFrame(const Path& scene, const Size& size);

// Opens or closes the lens until the frame's widest blur has this radius.
Frame WithBlurRadius(Frame frame, float pixels);

// The best run of one pass, written as for --pass, over a sequence of copies of `frame`. Planning
// counts; the first frame, which fills pools and caches, does not.
PassReport TimePass(std::string_view spec, Frame frame, Executor& executor);
double PassSeconds(std::string_view spec, const Frame& frame);

// Copying the frame's colour into memory that is already in use, on every thread.
double CopySeconds(const Frame& frame);

}  // namespace lensref::bench

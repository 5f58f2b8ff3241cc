#include "tests/passes/run_pass.h"

namespace lensref::test {
namespace {

TEST_CASE("lens.vignette follows the cos^4 law") {
  Frame frame = FrameOf(Image({101, 51, 4}, 1));
  // The focal length is 50 px, so the middle of each side is at 45 degrees.
  frame.info.camera.lens = {.focal_length = 50, .sensor_width = 101};
  const Image result = ColourAfter("lens.vignette", frame);
  CHECK(result.At(0, 50, 25) == 1);
  CHECK(result.At(1, 0, 25) == Near(0.25, 1e-6));
  CHECK(result.At(3, 0, 25) == 1);
  CHECK(Identical(ColourAfter("lens.vignette:strength=0", frame), frame.Get(kColour)));
}

TEST_CASE("lens.vignette fades between two radii under the artistic law") {
  // The corner is 50.5 px from the centre.
  const Frame frame = FrameOf(Image({99, 20, 4}, 1));
  const Image result = ColourAfter("lens.vignette:law=artistic,inner=0.2,outer=0.6", frame);
  const double t = (std::hypot(20, 0.5) / 50.5 - 0.2) / 0.4;
  CHECK(result.At(0, 49 + 9, 10) == 1);
  CHECK(result.At(0, 49 + 20, 10) == Near(1 - t * t * (3 - 2 * t), 1e-6));
  CHECK(result.At(0, 49 + 31, 10) == 0);
  CHECK(ErrorOf([&] { RunPass("lens.vignette:inner=2", frame); }) == Containing("above inner"));
}

}  // namespace
}  // namespace lensref::test

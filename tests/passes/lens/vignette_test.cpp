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

}  // namespace
}  // namespace lensref::test

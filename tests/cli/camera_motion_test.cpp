#include "frame/frame_file.h"
#include "tests/cli/run_cli.h"
#include "tests/support/images.h"

namespace lensref::test {
namespace {

// The largest difference, in UV, between the renderer's velocity and that of motion.camera.
double VelocityError(const std::string& scene, const std::string& frame) {
  const TempFolder folder;
  REQUIRE(Lensref({"render", SourcePath(scene).string(), "--method", "pinhole", "--set",
                   "time.frame=" + frame, "--set", "image.width=96", "--set", "image.height=54",
                   "-o", "pinhole.exr"},
                  folder.path())
              .status == 0);
  REQUIRE(Lensref({"apply", "pinhole.exr", "--pass", "motion.camera", "-o", "camera.exr"},
                  folder.path())
              .status == 0);
  const Frame rendered = ReadFrame(folder / "pinhole.exr", {}).frame;
  const Image& velocity = rendered.Get(kVelocity);
  CHECK(MaxDifference(velocity, Image(velocity.shape(), 0)) > 0.01);
  return MaxDifference(velocity, ReadFrame(folder / "camera.exr", {}).frame.Get(kVelocity));
}

TEST_CASE("motion.camera equals the rendered velocity of a still scene, and misses a mover") {
  CHECK(VelocityError("scenes/cut.toml", "2") < 1e-5);
  CHECK(VelocityError("scenes/pan.toml", "12") > 0.05);
}

}  // namespace
}  // namespace lensref::test

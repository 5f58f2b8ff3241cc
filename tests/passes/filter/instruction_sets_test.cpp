// These kernels shuffle lanes, so the width of a vector is part of their logic.
#include "tests/passes/run_pass.h"

namespace lensref::test {
namespace {

TEST_CASE("filters and glare agree on every instruction set") {
  const Frame frame = FrameOf(Noise({151, 83, 4}));
  for (const std::string spec :
       {"filter.gaussian:sigma=1.2", "filter.gaussian:sigma=2", "filter.gaussian:sigma=9",
        "filter.box:radius=1", "filter.box:radius=7", "filter.box:radius=45", "filter.disc",
        "filter.bilateral", "filter.edges", "filter.resample:scale=1.7", "glare.bloom",
        "glare.streaks", "glare.corona", "glare.flare", "glare.diffraction"}) {
    const Image widest = ColourAfter(spec, frame);
    OnEveryInstructionSet(
        [&] { CHECK_MESSAGE(MaxDifference(ColourAfter(spec, frame), widest) < 2e-6, spec); });
  }
}

}  // namespace
}  // namespace lensref::test

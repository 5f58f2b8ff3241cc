#include "image/image_file.h"
#include "tests/passes/run_pass.h"
#include "tests/support/paths.h"

namespace lensref::test {
namespace {

// 32 × 16 stripes of two greys, opaque in the upper half and clear in the lower.
std::string StripesOption(const TempFolder& folder) {
  const Image stripes = Paint({32, 16, 4}, [](int plane, int x, int y) {
    return plane == 3 ? (y < 8 ? 1.0f : 0.0f) : x % 2 == 0 ? 0.2f : 0.8f;
  });
  return "display.overlay:image=" + folder.Write("stripes.png", EncodePng(stripes)).string();
}

Image AfterChain(const std::vector<std::string>& specs, const Frame& frame) {
  std::vector<Pass> passes;
  passes.reserve(specs.size());
  for (const std::string& spec : specs) passes.push_back(MakePass(ParsePassSpec(spec, {})));
  Chain chain(passes);
  return RunFrame(chain, frame).frame.Get(kColour).Clone();
}

TEST_CASE("display.overlay is untouched by an earlier blur, and not by a later one") {
  const TempFolder folder;
  const std::string overlay = StripesOption(folder);
  const Frame frame = PaintFrame(32, 16, [](int x, int) {
    return Surface{{static_cast<float>(x % 3), 0, 0, 1}, 2, {0.5f, 0}};
  });
  const Image result = AfterChain({"motion.gather", "display.tonemap", overlay}, frame);
  CHECK(result.At(0, 10, 3) == Near(0.2, 1e-5));
  CHECK(result.At(0, 11, 3) == Near(0.8, 1e-5));
  CHECK(result.At(0, 11, 12) ==
        AfterChain({"motion.gather", "display.tonemap"}, frame).At(0, 11, 12));
  const Image blurred = AfterChain({overlay, "motion.gather"}, frame);
  CHECK(blurred.At(0, 20, 3) == Near(blurred.At(0, 21, 3), 1e-5));
}

TEST_CASE("display.overlay places, shrinks and fades the picture") {
  const TempFolder folder;
  Frame frame = FrameOf(Image({32, 16, 4}, 1));
  frame.info.display_encoded = true;
  const Image result =
      ColourAfter(StripesOption(folder) + ",x=0.25,y=0.5,width=0.5,opacity=0.5", frame);
  const Image expected = Paint({32, 16, 4}, [](int plane, int x, int y) {
    return plane < 3 && x >= 8 && x < 24 && y >= 8 && y < 12 ? 0.75f : 1.0f;
  });
  CHECK(MaxDifference(result, expected) < 1e-5);
}

TEST_CASE("display.overlay names a file that it cannot read") {
  CHECK(ErrorOf([] {
          RunPass("display.overlay:image=absent.png", FrameOf(Image({4, 4, 4}, 0)));
        }) == Containing("absent.png"));
}

}  // namespace
}  // namespace lensref::test

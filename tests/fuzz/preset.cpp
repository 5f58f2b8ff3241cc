// Preset files, and decoding with whatever they say.
#include "frame/decode.h"
#include "tests/fuzz/fuzz.h"

namespace lensref {
namespace {

void Target(std::string_view text) {
  const Preset preset = ParsePreset(text, Path(fuzz::kFolder) / "preset.toml");
  const Stored stored = {Share(Image({2, 2, 2}, 0.5f)), {0, 0, 2, 2}, SampleType::kHalf};
  ImageFile file;
  file.Add({"Layer.Depth.Z", "Z"}, stored.image);
  MatchChannel(file, preset.depth_channel, preset.colour);
  FrameInfo info{.picture = stored.data};
  info.camera.lens.f_number = 2;
  DecodeVectors(stored, preset, preset.direction, info);
  if (!DepthObstacle(preset).empty()) return;
  DecodeDepth(stored, preset, info);
  CocStep(stored, preset, info);
}

}  // namespace
}  // namespace lensref

LENSREF_FUZZ(lensref::Target)

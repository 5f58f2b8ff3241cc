// --set, on a scene and on a frame's camera.
#include "base/text.h"
#include "scene/scene_file.h"
#include "tests/fuzz/fuzz.h"

namespace lensref {
namespace {

constexpr char kScene[] = R"(
  scene.gltf = "a.glb"
  [[camera.keyframe]]
  frame = 2
  focus_distance = 3
)";

void Target(std::string_view text) {
  const std::vector<Setting> settings = ParseSettings(text, {"--set"});
  ParseSceneFile(kScene, Path(fuzz::kFolder) / "scene.toml", settings);
  // On a frame, this key opens the file that it names.
  if (Lowercase(text).find("aperture_image") != std::string::npos) return;
  FrameInfo info;
  ApplyCameraSettings(settings, info);
}

}  // namespace
}  // namespace lensref

LENSREF_FUZZ(lensref::Target)

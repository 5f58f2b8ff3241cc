// Scene files.
#include "scene/scene_file.h"
#include "tests/fuzz/fuzz.h"

namespace lensref {
namespace {

void Target(std::string_view text) { ParseSceneFile(text, Path(fuzz::kFolder) / "scene.toml"); }

}  // namespace
}  // namespace lensref

LENSREF_FUZZ(lensref::Target)

// glTF: accessors, and the meshes, skins, nodes and animations that use them.
#include "scene/gltf/gltf.h"

#include "tests/fuzz/fuzz.h"

namespace lensref {
namespace {

void Target(std::string_view bytes) {
  ParseGltf(std::string(bytes), Path(fuzz::kFolder) / "model.gltf");
}

}  // namespace
}  // namespace lensref

LENSREF_FUZZ(lensref::Target)

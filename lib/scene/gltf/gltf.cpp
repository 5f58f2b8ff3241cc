#include "scene/gltf/gltf.h"

#include <algorithm>

#include "scene/gltf/animations.h"
#include "scene/gltf/materials.h"
#include "scene/gltf/nodes.h"
#include "scene/pose.h"

namespace lensref {
namespace {

constexpr std::array<std::string_view, 10> kExtensions = {
    "EXT_mesh_gpu_instancing",         "EXT_meshopt_compression",
    "KHR_draco_mesh_compression",      "KHR_lights_punctual",
    "KHR_materials_emissive_strength", "KHR_materials_ior",
    "KHR_materials_specular",          "KHR_materials_unlit",
    "KHR_mesh_quantization",           "KHR_texture_transform"};

void CheckSupport(const gltf::Document& document) {
  const std::string_view version = document["asset"]["version"].Text();
  if (!version.starts_with("2.")) Fail("this is glTF version {}; only 2 is read", version);
  for (const gltf::Json& name : document["extensionsRequired"].Items()) {
    if (std::ranges::find(kExtensions, name.Text()) == kExtensions.end()) {
      Fail("the file requires the extension {}, which lensref does not support", name.Text());
    }
  }
}

}  // namespace

LoadedModel ParseGltf(std::string contents, const Path& path, const std::string& animation,
                      const Location& where_chosen) {
  return Locate({path.string()}, [&] {
    gltf::Document document(path, std::move(contents));
    CheckSupport(document);
    const gltf::Hierarchy hierarchy(document);
    Model model;
    gltf::ReadMaterials(document, model);
    gltf::ReadNodes(document, hierarchy, model);
    gltf::ReadAnimations(document, hierarchy, animation, where_chosen, model);
    MarkMotion(model);
    return LoadedModel{std::move(model), document.digest()};
  });
}

}  // namespace lensref

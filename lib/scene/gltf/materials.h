#pragma once

#include "scene/gltf/document.h"
#include "scene/model.h"

namespace lensref::gltf {

// Fills `model.materials` with the file's and then glTF's default, and `model.images` with the
// images that they use.
void ReadMaterials(Document& document, Model& model);

}  // namespace lensref::gltf

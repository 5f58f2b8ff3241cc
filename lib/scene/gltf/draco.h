#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "scene/gltf/accessor.h"

namespace draco {
class Mesh;
}

namespace lensref::gltf {

// The geometry of a primitive with KHR_draco_mesh_compression.
class DracoMesh {
 public:
  DracoMesh(Document& document, const Json& extension);

  // Three for each triangle.
  std::vector<uint32_t> Indices() const;
  // The attribute with Draco's `id`. Its glTF `accessor` says whether it is normalised.
  Accessor Attribute(const Json& id, const Json& accessor) const;

 private:
  std::shared_ptr<const draco::Mesh> mesh_;
};

}  // namespace lensref::gltf

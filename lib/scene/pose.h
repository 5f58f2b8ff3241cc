// A model at one instant.
#pragma once

#include <vector>

#include "scene/model.h"

namespace lensref {

// For each node.
struct Pose {
  std::vector<Transform> world_from_node;
  std::vector<std::vector<float>> weights;
};

// Before its first key and after its last, a channel holds still.
Pose PoseAt(const Model& model, double seconds);
// One node alone, at the cost of its ancestors.
Transform WorldFromNode(const Model& model, int node, double seconds);

// A negative determinant turns the front of its triangles to the back. For a skinned instance this
// is the identity, since its joints place it.
Transform WorldFromMesh(const Pose& pose, const Instance& instance);

// In the space of the mesh. As in Primitive, `positions` has room for one more.
struct Vertices {
  std::vector<Float3> positions;
  std::vector<Float3> normals;  // Not of unit length.
  std::vector<Float4> tangents;
};

// Morphs, then skins, one primitive of `instance`.
Vertices Deform(const Model& model, const Pose& pose, const Instance& instance,
                const Primitive& primitive);

struct Bounds {
  Float3 min, max;
};

// A box around all instances; zero if there are none.
Bounds WorldBounds(const Model& model, const Pose& pose);

}  // namespace lensref

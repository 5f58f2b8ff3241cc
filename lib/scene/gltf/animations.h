#pragma once

#include "base/params.h"
#include "scene/gltf/nodes.h"

namespace lensref::gltf {

// Fills `model.channels` from the animation that `choice` names. With no name, every animation
// plays, except one that competes with an earlier one for some property of a node.
void ReadAnimations(Document& document, const Hierarchy& hierarchy, const std::string& choice,
                    const Location& where_chosen, Model& model);

}  // namespace lensref::gltf

// Reads glTF 2.0 into a Model.
//
// The JSON is read directly, not through a glTF library: those that are packaged cannot open
// meshopt files, copy every buffer, and pass over a field of the wrong type without a word.
#pragma once

#include <string>

#include "base/error.h"
#include "base/files.h"
#include "scene/model.h"

namespace lensref {

struct LoadedModel {
  Model model;
  std::string digest;  // Of every file that was read.
};

// `contents` are those of the .gltf or .glb at `path`. `animation` is a name or an index, written
// at `where_chosen`; if it is empty, all animations that can play together do.
LoadedModel ParseGltf(std::string contents, const Path& path, const std::string& animation = "",
                      const Location& where_chosen = {});

}  // namespace lensref

// Small files for tests of the commands that judge.
#pragma once

#include <string>

#include "image/image_file.h"
#include "tests/support/images.h"
#include "tests/support/paths.h"

namespace lensref::test {

// 24x16 RGB of 0.5, but for green at (5, 3).
inline void WriteSpot(const Path& path, float green = 0.5f) {
  Image image({24, 16, 3}, 0.5f);
  image.At(1, 5, 3) = green;
  WriteImageFile(ImageFileOf(Share(std::move(image))), path);
}

// Moving balls behind posts, 64x36. [camera] is the last table, and has no lens yet.
inline std::string TinyScene(const std::string& more = "") {
  return "[scene]\ngltf = '" + SourcePath("scenes/models/crossing.glb").generic_string() +
         "'\nsky = [0.2, 0.23, 0.3]\n[image]\nwidth = 64\nheight = 36\n[time]\nframe = 12\n"
         "[camera]\nposition = [0, 0.5, 2]\ntarget = [0, 0.5, 0]\nfocal_length = 50\n" +
         more;
}

// Blurs that scene by about two pixels.
inline constexpr char kWideOpen[] = "f_number = 0.7\nfocus_distance = 0.8\n";

}  // namespace lensref::test

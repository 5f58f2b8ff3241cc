// Surfaces and lights, with glTF's meanings and defaults.
#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "base/vec.h"

namespace lensref {

// 8-bit RGBA, row by row from the top, as stored: base colour, emission and specular colour are
// sRGB and the rest are linear. Alpha is straight.
struct TextureImage {
  int width = 0;
  int height = 0;
  std::vector<uint8_t> rgba;
};

enum class Wrap { kRepeat, kClamp, kMirror };

// How a material reads an image.
struct Texture {
  int image = -1;  // In Model::images; -1 is no texture.
  int uv_set = 0;  // In Primitive::uvs.
  Wrap wrap_u = Wrap::kRepeat;
  Wrap wrap_v = Wrap::kRepeat;
  bool nearest = false;  // When magnified.
  bool mipmaps = true;   // When minified.
  // The texture transform: u' = Dot(u_row, (u, v, 1)), and so for v'.
  Float3 u_row = {1, 0, 0};
  Float3 v_row = {0, 1, 0};
};

enum class AlphaMode { kOpaque, kMask, kBlend };

struct Material {
  Float4 base_colour = {1, 1, 1, 1};
  float metallic = 1;
  float roughness = 1;
  Float3 emission;  // Its strength is included.
  float normal_scale = 1;
  float occlusion_strength = 1;
  float ior = 1.5f;                    // KHR_materials_ior
  float specular = 1;                  // KHR_materials_specular
  Float3 specular_colour = {1, 1, 1};  // KHR_materials_specular

  Texture base_colour_texture;
  Texture metallic_roughness_texture;  // Roughness in G, metalness in B.
  Texture emission_texture;
  Texture normal_texture;
  Texture occlusion_texture;  // In R.

  AlphaMode alpha_mode = AlphaMode::kOpaque;
  float alpha_cutoff = 0.5f;
  bool double_sided = false;
  bool unlit = false;
};

enum class LightType { kDirectional, kPoint, kSpot };

// A punctual light. It sits at its node's origin and shines down the node's -z.
struct Light {
  LightType type = LightType::kPoint;
  int node = 0;
  Float3 intensity;  // Colour times candela, or times lux if directional.
  float range = std::numeric_limits<float>::infinity();  // m
  float inner_cone = 0;                                  // Radians from the axis.
  float outer_cone = kPi / 4;
};

}  // namespace lensref

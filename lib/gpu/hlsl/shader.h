// A compiled entry point, and what reflection says of it.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "gpu/format.h"

namespace lensref {

// In the order of the registers b, t, s and u.
enum class ResourceKind { kConstants, kTexture, kSampler, kStorage };

// SPIR-V has one range of bindings, so both compilers shift the registers: b 0, t 16, s 32, u 48.
constexpr int BindingShift(ResourceKind kind) { return 16 * static_cast<int>(kind); }
constexpr char RegisterLetter(ResourceKind kind) { return "btsu"[static_cast<int>(kind)]; }

enum class ScalarType { kFloat, kInt, kUint };

// A scalar, vector or matrix of a constant buffer, or an array of them. Sizes are in bytes.
struct ConstantField {
  std::string name;  // With dots inside a struct.
  ScalarType scalar = ScalarType::kFloat;
  int offset = 0;
  int columns = 1, rows = 1, elements = 1;
  int column_stride = 4, row_stride = 0, element_stride = 0;
  bool used = true;

  int numbers() const { return columns * rows * elements; }
};

struct ShaderResource {
  std::string name;
  ResourceKind kind = ResourceKind::kTexture;
  int slot = 0;  // The 3 of t3.
  int space = 0;

  // Of a texture.
  bool array = false;
  ScalarType scalar = ScalarType::kFloat;
  TextureFormat storage_format =
      TextureFormat::kRgba32Float;  // What the element type of a RWTexture implies.

  // Of a constant buffer.
  int bytes = 0;
  std::vector<ConstantField> fields;
};

// The inputs of a pixel shader other than system values.
struct Varying {
  int components = 0;
  // Direct3D links stages by these, where Vulkan links by order.
  std::string semantic = "TEXCOORD0";
  bool before_position = false;
};

struct CompiledShader {
  std::string code;  // SPIR-V or DXIL.
  std::string entry;
  // Those that the entry point uses. In SPIR-V, resource i has binding i of set 0.
  std::vector<ShaderResource> resources;
  std::array<int, 3> group = {1, 1, 1};
  std::vector<Varying> varyings;
  std::vector<int> targets;  // The N of each SV_TargetN that a pixel shader writes.
  std::string warnings;
};

}  // namespace lensref

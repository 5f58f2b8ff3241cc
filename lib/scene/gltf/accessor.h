#pragma once

#include <cstdint>
#include <vector>

#include "scene/gltf/document.h"

namespace lensref::gltf {

// glTF's own codes.
enum class ComponentType {
  kInt8 = 5120,
  kUint8 = 5121,
  kInt16 = 5122,
  kUint16 = 5123,
  kUint32 = 5125,
  kFloat = 5126,
};

// Typed elements, all of which lie inside `bytes`.
struct Accessor {
  Json source;  // For messages.
  Bytes bytes;
  size_t count = 0;
  size_t stride = 0;
  int components = 1;
  ComponentType type = ComponentType::kFloat;
  bool normalised = false;

  size_t ElementSize() const;
  Accessor Slice(size_t first, size_t slice_count) const;

  // The elements as floats, Float3s and so on; each must be finite. Elements with fewer components
  // than `Vector`, down to `least_components`, keep the rest of `fill`. The result has room for one
  // more.
  template <class Vector>
  std::vector<Vector> Read(int least_components = kFloats<Vector>, Vector fill = {}) const {
    RequireComponents(least_components, kFloats<Vector>);
    std::vector<Vector> result;
    result.reserve(count + 1);
    result.resize(count, fill);
    ReadFloats(reinterpret_cast<float*>(result.data()), kFloats<Vector>);
    return result;
  }

  // All components of elements that have `wanted_components` unsigned integers each.
  std::vector<uint32_t> ReadIntegers(int wanted_components) const;

  template <class Vector>
  static constexpr int kFloats = sizeof(Vector) / sizeof(float);  // NOLINT(*-sizeof-expression)
  void RequireComponents(int least, int most) const;
  void ReadFloats(float* to, int floats_apart) const;
};

// The accessor that `index` names, with sparse values put in.
Accessor OpenAccessor(Document& document, const Json& index);

}  // namespace lensref::gltf

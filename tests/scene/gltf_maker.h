#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "scene/geometry.h"
#include "scene/model.h"
#include "tests/support/check.h"

namespace lensref::test {

template <class Item>
std::string BytesOf(const std::vector<Item>& items) {
  return {reinterpret_cast<const char*>(items.data()), items.size() * sizeof(Item)};
}

// Makes a .glb in memory. Buffer views and accessors are numbered from 0 as they are added. JSON is
// written with single quotes, and without the braces around it.
class GltfMaker {
 public:
  // Begins with accessor 0: the corners (0, 0, 0), (1, 0, 0) and (0, 1, 0).
  static GltfMaker WithTriangle();
  // One node that shows that triangle.
  static constexpr std::string_view kTriangleScene =
      "'meshes':[{'primitives':[{'attributes':{'POSITION':0}}]}],'nodes':[{'mesh':0}]";

  GltfMaker& View(const std::string& bytes, std::string_view more = "");
  GltfMaker& Accessor(std::string_view json);
  // A view, and an accessor of all of it.
  GltfMaker& Floats(int components, const std::vector<float>& values);
  GltfMaker& Bytes(int components, const std::vector<uint8_t>& values, std::string_view more = "");
  size_t size() const { return binary_.size(); }

  std::string Glb(std::string_view json) const;
  Model Load(std::string_view json = kTriangleScene, const std::string& animation = "") const;
  std::string Refusal(std::string_view json = kTriangleScene) const;

 private:
  GltfMaker& Whole(int component_type, int components, size_t values, std::string_view more);

  std::string binary_;
  std::vector<std::string> views_;
  std::vector<std::string> accessors_;
};

// CHECK(point == Close({1, 2, 3}))
struct Close {
  explicit Close(Float3 point, float allowed = 1e-5f) : expected(point), tolerance(allowed) {}
  friend bool operator==(Float3 point, const Close& close) {
    return Length(point - close.expected) <= close.tolerance;
  }
  Float3 expected;
  float tolerance;
};

}  // namespace lensref::test

namespace doctest {
template <>
struct StringMaker<lensref::Float3> {
  // NOLINTNEXTLINE(readability-identifier-naming): the name is doctest's.
  static String convert(lensref::Float3 p) {
    return toString(p.x) + ", " + toString(p.y) + ", " + toString(p.z);
  }
};
}  // namespace doctest

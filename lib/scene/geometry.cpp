#include "scene/geometry.h"

namespace lensref {
namespace {

// The rows of the inverse transpose, times the determinant.
std::array<Float3, 3> Cofactors(const Transform& m) {
  return {Cross(Xyz(m[1]), Xyz(m[2])), Cross(Xyz(m[2]), Xyz(m[0])), Cross(Xyz(m[0]), Xyz(m[1]))};
}

}  // namespace

Float3 TransformNormal(const Transform& m, Float3 normal) {
  const auto [x, y, z] = Cofactors(m);
  const float side = Dot(Xyz(m[0]), x) < 0 ? -1 : 1;
  return Float3{Dot(x, normal), Dot(y, normal), Dot(z, normal)} * side;
}

Transform Compose(const Transform& outer, const Transform& inner) {
  Transform result;
  for (size_t i = 0; i < 3; ++i) {
    const Float4 row = outer[i];
    result[i] = inner[0] * row.x + inner[1] * row.y + inner[2] * row.z + Float4{0, 0, 0, row.w};
  }
  return result;
}

Transform Inverse(const Transform& m) {
  const auto [x, y, z] = Cofactors(m);
  const float scale = 1 / Determinant(m);
  const Float3 t = Translation(m);
  return FromColumns(x * scale, y * scale, z * scale, (x * t.x + y * t.y + z * t.z) * -scale);
}

Transform LookAlong(Float3 position, Float3 forward, Float3 up) {
  const Float3 back = Normalise(forward) * -1;
  const Float3 right = Normalise(Cross(up, back));
  return FromColumns(right, Cross(back, right), back, position);
}

}  // namespace lensref

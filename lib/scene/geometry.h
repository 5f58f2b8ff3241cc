// Arithmetic on points, directions and affine transforms.
#pragma once

#include <cmath>

#include "base/vec.h"

namespace lensref {

constexpr Float3 operator+(Float3 a, Float3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
constexpr Float3 operator-(Float3 a, Float3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
constexpr Float3 operator*(Float3 a, float s) { return {a.x * s, a.y * s, a.z * s}; }
constexpr float Dot(Float3 a, Float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
constexpr Float3 Cross(Float3 a, Float3 b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
inline float Length(Float3 a) { return std::sqrt(Dot(a, a)); }
inline Float3 Normalise(Float3 a) { return a * (1 / Length(a)); }

constexpr Float4 operator+(Float4 a, Float4 b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w};
}
constexpr Float4 operator*(Float4 a, float s) { return {a.x * s, a.y * s, a.z * s, a.w * s}; }
constexpr float Dot(Float4 a, Float4 b) { return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w; }
constexpr Float3 Xyz(Float4 a) { return {a.x, a.y, a.z}; }

constexpr Float3 Translation(const Transform& m) { return {m[0].w, m[1].w, m[2].w}; }
constexpr Float3 TransformDirection(const Transform& m, Float3 d) {
  return {Dot(Xyz(m[0]), d), Dot(Xyz(m[1]), d), Dot(Xyz(m[2]), d)};
}
constexpr Float3 TransformPoint(const Transform& m, Float3 p) {
  return TransformDirection(m, p) + Translation(m);
}
constexpr float Determinant(const Transform& m) {
  return Dot(Xyz(m[0]), Cross(Xyz(m[1]), Xyz(m[2])));
}
constexpr Transform FromColumns(Float3 x, Float3 y, Float3 z, Float3 origin) {
  return {{{x.x, y.x, z.x, origin.x}, {x.y, y.y, z.y, origin.y}, {x.z, y.z, z.z, origin.z}}};
}

// By the inverse transpose, but of any length.
Float3 TransformNormal(const Transform& m, Float3 normal);
// `inner` first, then `outer`.
Transform Compose(const Transform& outer, const Transform& inner);
Transform Inverse(const Transform& m);

// The rigid pose at `position` whose -z is `forward` and whose y is nearest to `up`.
Transform LookAlong(Float3 position, Float3 forward, Float3 up);

}  // namespace lensref

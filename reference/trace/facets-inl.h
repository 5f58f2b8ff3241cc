// Vertex attributes at the points that rays hit.

#include "reference/trace/packet-inl.h"
#include "scene/model.h"

#if defined(LENSREF_REFERENCE_FACETS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LENSREF_REFERENCE_FACETS_INL_H
#undef LENSREF_REFERENCE_FACETS_INL_H
#else
#define LENSREF_REFERENCE_FACETS_INL_H
#endif

HWY_BEFORE_NAMESPACE();
namespace lensref::reference::HWY_NAMESPACE {

// The triangles of one primitive that a packet has hit, each with its lanes.
class Facets {
 public:
  HWY_INLINE Facets(const Primitive& primitive, const Hits& hits, Mask lanes)
      : u_(hits.u), v_(hits.v) {
    ForEachId(hits.triangle, lanes, [&](int triangle, Mask on_it) {
      lanes_[count_] = on_it;
      corners_[count_++] = &primitive.triangles[triangle];
    });
  }

  // Gives each lane the vector that `of(corners)` returns for its triangle.
  template <class Of>
  HWY_INLINE auto Map(const Of& of) const {
    auto result = of(*corners_[0]);
    for (int i = 1; i < count_; ++i) result = Select(lanes_[i], of(*corners_[i]), result);
    return result;
  }

  template <class T>
  HWY_INLINE auto Interpolate(const std::vector<T>& values) const {
    return Map([&](const Triangle& corners) {
      const T first = values[corners[0]];
      const auto edge = [&](int corner) { return Splat(values[corners[corner]] + first * -1); };
      return AddScaled(edge(1), u_, AddScaled(edge(2), v_, Splat(first)));
    });
  }

  // Twice the area of the triangle in texture space.
  HWY_INLINE Vec UvArea(const std::vector<Float2>& uvs) const {
    return Map([&](const Triangle& corners) { return Splat(std::abs(UvCross(uvs, corners))); });
  }

  // For a mesh that brings none: along u, with the bitangent against v.
  HWY_INLINE Vec4 Tangent(const std::vector<Float3>& positions,
                          const std::vector<Float2>& uvs) const {
    return Map([&](const Triangle& corners) {
      const auto edge = [&](int i) { return positions[corners[i]] - positions[corners[0]]; };
      const auto rise = [&](int i) { return uvs[corners[i]].y - uvs[corners[0]].y; };
      const float side = std::copysign(1.0f, UvCross(uvs, corners));
      return Vec4{Splat((edge(1) * rise(2) - edge(2) * rise(1)) * side), Splat(-side)};
    });
  }

  // How far above the triangle lies the smooth surface that its normals stand for, over the square
  // root of twice its area. Shadow rays start there, or a ball's shadow would show its facets.
  HWY_INLINE Vec Bulge(const Primitive& primitive) const {
    const Vec w = Splat(1) - u_ - v_;
    const Vec3 edge_weights = {w * u_, u_ * v_, v_ * w};
    return Map([&](const Triangle& corners) {
      const auto edge = [&](const std::vector<Float3>& values, int i) {
        return values[corners[(i + 1) % 3]] - values[corners[i]];
      };
      const auto arch = [&](int i) {
        return std::max(Dot(edge(primitive.normals, i), edge(primitive.positions, i)), 0.0f);
      };
      const float area = Length(Cross(edge(primitive.positions, 0), edge(primitive.positions, 1)));
      const float scale = area > 0 ? 1 / std::sqrt(area) : 0;
      return Dot(Splat(Float3{arch(0), arch(1), arch(2)} * scale), edge_weights);
    });
  }

 private:
  static HWY_INLINE float UvCross(const std::vector<Float2>& uvs, const Triangle& corners) {
    const Float2 a = uvs[corners[1]] - uvs[corners[0]];
    const Float2 b = uvs[corners[2]] - uvs[corners[0]];
    return a.x * b.y - a.y * b.x;
  }

  Vec u_, v_;
  int count_ = 0;
  Mask lanes_[kLanes];
  const Triangle* corners_[kLanes];
};

}  // namespace lensref::reference::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

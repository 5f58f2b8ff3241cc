// Finding what rays hit, at one instant.

#include "reference/bvh.h"
#include "reference/take.h"
#include "reference/trace/packet-inl.h"

#if defined(LENSREF_REFERENCE_CAST_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LENSREF_REFERENCE_CAST_INL_H
#undef LENSREF_REFERENCE_CAST_INL_H
#else
#define LENSREF_REFERENCE_CAST_INL_H
#endif

HWY_BEFORE_NAMESPACE();
namespace lensref::reference::HWY_NAMESPACE {

// Rays as Embree takes them.
class Query {
 public:
  HWY_INLINE Query(const Rays& rays, float time) {
    Store(hn::VecFromMask(kF, rays.active), reinterpret_cast<float*>(valid_));
    auto& ray = packet_.ray;
    Put(rays.origin, ray.org_x, ray.org_y, ray.org_z);
    Put(rays.direction, ray.dir_x, ray.dir_y, ray.dir_z);
    Store(rays.from, ray.tnear);
    Store(rays.to, ray.tfar);
    Store(Splat(time), ray.time);
    hn::Store(hn::Zero(kU), kU, ray.flags);
    for (uint32_t* ones : {+ray.mask, +packet_.hit.geomID, +packet_.hit.instID[0]}) {
      hn::Store(hn::Set(kU, ~0u), kU, ones);
    }
  }

  // Replaces the `hits` that it finds something nearer for.
  HWY_INLINE void Intersect(RTCScene bvh, int first_part, RTCFilterFunctionN filter, Hits& hits) {
    embree::Intersect<kLanes>(valid_, bvh, packet_, filter);
    const auto& hit = packet_.hit;
    const IntVec geometry = Id(hit.geomID);
    const Hits found = {.distance = Load(packet_.ray.tfar),
                        .part = geometry + hn::Max(Id(hit.instID[0]), SplatInt(first_part)),
                        .triangle = Id(hit.primID),
                        .u = Load(hit.u),
                        .v = Load(hit.v),
                        .normal = {Load(hit.Ng_x), Load(hit.Ng_y), Load(hit.Ng_z)}};
    hits = Select(Equal(geometry, SplatInt(-1)), hits, found);
  }

  HWY_INLINE Mask Occluded(RTCScene bvh) {
    embree::Occluded<kLanes>(valid_, bvh, packet_);
    return Load(packet_.ray.tfar) == Splat(-kInfinity);
  }

 private:
  static HWY_INLINE IntVec Id(const uint32_t* ids) { return hn::BitCast(kI, hn::Load(kU, ids)); }
  static HWY_INLINE void Put(const Vec3& a, float* x, float* y, float* z) {
    Store(a.x, x);
    Store(a.y, y);
    Store(a.z, z);
  }

  alignas(64) int valid_[kLanes];
  embree::Packet<kLanes>::RayHit packet_;
};

// Kept finite, so that a ray along a box's face gives no NaN.
HWY_INLINE Vec3 Reciprocal(const Vec3& a) {
  const auto of = [](Vec x) {
    return Splat(1) / hn::CopySign(hn::Max(hn::Abs(x), Splat(1e-18f)), x);
  };
  return {of(a.x), of(a.y), of(a.z)};
}

HWY_INLINE Mask Crosses(const Rays& rays, const Vec3& reciprocal, const Box& box) {
  const Vec3 a = (Splat(box.min) - rays.origin) * reciprocal;
  const Vec3 b = (Splat(box.max) - rays.origin) * reciprocal;
  const Vec enters = Largest({hn::Min(a.x, b.x), hn::Min(a.y, b.y), hn::Min(a.z, b.z)});
  const Vec leaves = hn::Min(hn::Max(a.x, b.x), hn::Min(hn::Max(a.y, b.y), hn::Max(a.z, b.z)));
  return hn::And(rays.active, hn::Max(enters, rays.from) <= hn::Min(leaves, rays.to));
}

// Calls `visit(bvh, first_part, rays)` with the rays in the space of one mover, if they come near.
template <class Visit>
HWY_INLINE void VisitMover(const Take& take, const Moment& moment, int slot, const Rays& rays,
                           const Visit& visit) {
  constexpr float kEmbreeLimit = 1e18f;
  const Mover& mover = take.world().movers()[slot];
  const Transform mesh_from_world = Inverse(moment.WorldFromMover(slot));
  Rays local = rays;
  local.origin = TransformPoint(mesh_from_world, rays.origin);
  local.direction = TransformDirection(mesh_from_world, rays.direction);
  // A mesh that is scaled to nothing gives rays that are not finite.
  const Vec size = Dot(Abs(local.origin) + Abs(local.direction), Grey(Splat(1)));
  local.active = hn::And(rays.active, size < Splat(kEmbreeLimit));
  local.active = Crosses(local, Reciprocal(local.direction), mover.box);
  if (Any(local.active)) visit(mover.bvh, mover.first_part, local);
}

// Visits each BVH of `subset` that the rays may hit. `visit` may shorten or stop `rays`.
template <class Visit>
HWY_INLINE void VisitBvhs(const Take& take, const Moment& moment, Subset subset, const Rays& rays,
                          const Visit& visit) {
  if (subset.still && take.world().still_bvh()) visit(take.world().still_bvh(), 0, rays);
  if (subset.posed && take.posed_bvh()) visit(take.posed_bvh(), 0, rays);
  if (subset.mover >= 0) VisitMover(take, moment, subset.mover, rays, visit);
  const std::vector<MoverNode>& tree = take.mover_tree();
  if (subset.mover != Subset::kAllMovers || tree.empty()) return;
  const Vec3 reciprocal = Reciprocal(rays.direction);
  for (size_t index = 0; index < tree.size();) {
    const MoverNode& node = tree[index];
    const bool crossed = Any(Crosses(rays, reciprocal, node.box));
    if (crossed && node.mover >= 0) VisitMover(take, moment, node.mover, rays, visit);
    index = crossed ? index + 1 : node.next;
  }
}

// The filter that skips back faces is slow, so it is for rays that are known to meet one.
enum class BackFaces { kHit, kSkip };

HWY_INLINE Hits Closest(const Take& take, const Moment& moment, Subset subset, Rays rays,
                        BackFaces back_faces) {
  Hits hits = {rays.to, SplatInt(-1), SplatInt(0), Zero(), Zero(), Grey(Zero())};
  const RTCFilterFunctionN filter = back_faces == BackFaces::kSkip ? RejectBackFaces : nullptr;
  VisitBvhs(take, moment, subset, rays, [&](RTCScene bvh, int first_part, const Rays& local) {
    Query(local, moment.progress).Intersect(bvh, first_part, filter, hits);
    rays.to = hits.distance;
  });
  return hits;
}

// The active rays that hit anything.
HWY_INLINE Mask Blocked(const Take& take, const Moment& moment, Rays rays) {
  const Mask asked = rays.active;
  VisitBvhs(take, moment, {}, rays, [&](RTCScene bvh, int /*first_part*/, const Rays& local) {
    rays.active = Without(rays.active, Query(local, moment.progress).Occluded(bvh));
  });
  return Without(asked, rays.active);
}

}  // namespace lensref::reference::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

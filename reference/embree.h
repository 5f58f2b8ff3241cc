// Embree 3 and 4 behind one face, and owners for its handles.
#pragma once

#include <memory>

#if LENSREF_EMBREE >= 4
#include <embree4/rtcore.h>
#else
#include <embree3/rtcore.h>
#endif

namespace lensref::reference::embree {

struct Release {
  void operator()(RTCDevice device) const { rtcReleaseDevice(device); }
  void operator()(RTCScene scene) const { rtcReleaseScene(scene); }
};
using Device = std::unique_ptr<RTCDeviceTy, Release>;
using Bvh = std::unique_ptr<RTCSceneTy, Release>;

template <int kWidth>
struct Packet;

template <>
struct Packet<4> {
  using RayHit = RTCRayHit4;
  static constexpr auto kIntersect = rtcIntersect4;
  static constexpr auto kOccluded = rtcOccluded4;
};

template <>
struct Packet<8> {
  using RayHit = RTCRayHit8;
  static constexpr auto kIntersect = rtcIntersect8;
  static constexpr auto kOccluded = rtcOccluded8;
};

template <>
struct Packet<16> {
  using RayHit = RTCRayHit16;
  static constexpr auto kIntersect = rtcIntersect16;
  static constexpr auto kOccluded = rtcOccluded16;
};

// Every query is marked coherent, which makes a packet several times faster. `filter` may be null.

#if LENSREF_EMBREE >= 4

inline constexpr RTCSceneFlags kAllowFilter = RTC_SCENE_FLAG_FILTER_FUNCTION_IN_ARGUMENTS;

template <int kWidth>
void Intersect(const int* valid, RTCScene bvh, typename Packet<kWidth>::RayHit& packet,
               RTCFilterFunctionN filter) {
  RTCIntersectArguments arguments;
  rtcInitIntersectArguments(&arguments);
  arguments.flags = static_cast<RTCRayQueryFlags>(
      RTC_RAY_QUERY_FLAG_COHERENT | (filter ? RTC_RAY_QUERY_FLAG_INVOKE_ARGUMENT_FILTER : 0));
  arguments.filter = filter;
  Packet<kWidth>::kIntersect(valid, bvh, &packet, &arguments);
}

template <int kWidth>
void Occluded(const int* valid, RTCScene bvh, typename Packet<kWidth>::RayHit& packet) {
  RTCOccludedArguments arguments;
  rtcInitOccludedArguments(&arguments);
  arguments.flags = RTC_RAY_QUERY_FLAG_COHERENT;
  Packet<kWidth>::kOccluded(valid, bvh, &packet.ray, &arguments);
}

#else

inline constexpr RTCSceneFlags kAllowFilter = RTC_SCENE_FLAG_CONTEXT_FILTER_FUNCTION;

inline RTCIntersectContext CoherentContext(RTCFilterFunctionN filter) {
  RTCIntersectContext context;
  rtcInitIntersectContext(&context);
  context.flags = RTC_INTERSECT_CONTEXT_FLAG_COHERENT;
  context.filter = filter;
  return context;
}

template <int kWidth>
void Intersect(const int* valid, RTCScene bvh, typename Packet<kWidth>::RayHit& packet,
               RTCFilterFunctionN filter) {
  RTCIntersectContext context = CoherentContext(filter);
  Packet<kWidth>::kIntersect(valid, bvh, &context, &packet);
}

template <int kWidth>
void Occluded(const int* valid, RTCScene bvh, typename Packet<kWidth>::RayHit& packet) {
  RTCIntersectContext context = CoherentContext(nullptr);
  Packet<kWidth>::kOccluded(valid, bvh, &context, &packet.ray);
}

#endif

}  // namespace lensref::reference::embree

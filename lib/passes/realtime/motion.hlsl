// The last stage of motion.realtime. At each instant a pixel tries its own arc and those of the two
// movers that pass over its cell. A try holds if the pixel that it leads to would indeed be here. The
// nearest that holds is seen, and the backdrop if none does.
#include "constants.hlsli"
#include "motion/streaks.hlsli"
#include "realtime/arcs.hlsli"

Texture2D<float4> colour : register(t0);
Texture2D<float4> arcs : register(t1);
Texture2D<float4> movers : register(t2);
Texture2D<float4> bounds : register(t3);
Texture2DArray<uint> slots : register(t4);
Texture2D<float4> backdrop : register(t5);
Texture2D<float> shutter : register(t6);
RWTexture2D<float4> result : register(u0);

// A group is two cells side by side. Its pixels take the same number of instants.
groupshared float4 passing[2 * kSlots];
groupshared uint top_speed;
groupshared uint contested;  // 0 if all that the group can see moves alike, so that nothing need be tried.

// A slot's mover, as at the centre of the slot's cell. All 0 if there is none.
float4 MoverOf(int2 cell, int slot) {
  cell = min(cell, SizeOf(movers) - 1);
  uint key = slots[int3(cell, slot)];
  if (key == 0u) return 0.0f;
  int2 way = int2(key & 255u, key >> 8 & 255u) - kCellBias;
  return Beside(movers[cell + way], float2(-way * kCell));
}

float2 Whole(float2 place) {
  precise float2 whole = floor(place + kRounding);
  return whole;
}

// `filtered` is 1 for each axis along which to filter, and 0 for the other.
float4 ColourAt(int2 pixel, float2 place, int2 filtered) {
  [branch] if (all(filtered != 0)) return BilinearAround(colour, pixel, place);
  float2 first = Whole(place);
  if (filtered.x != 0) first.x = floor(place.x);
  if (filtered.y != 0) first.y = floor(place.y);
  float4 seen = LoadClamped(colour, pixel + int2(first)), next = 0.0f;
  if (any(filtered != 0)) next = LoadClamped(colour, pixel + int2(first) + filtered);
  return lerp(seen, next, dot(place - first, float2(filtered)));
}

struct Try {
  float2 source;  // Where, from this pixel, the surface that was found has to be read.
  float depth;
  bool holds;
};

Try TryAt(int2 pixel, float2 guess, float time) {
  float4 found = LoadClamped(arcs, pixel + int2(Whole(guess)));
  float2 source = After(Beside(found, -Whole(guess)), -time);
  precise float miss = Major(source - guess);
  precise float slack = kSlackPixels + Major(guess) * kSlackShare;
  Try attempt = {source, found.w, miss < slack};
  return attempt;
}

// `slot` is the first of the two for the instant. Sets `touched` if a mover covers the pixel.
float4 SeenAt(int2 pixel, float4 own, float time, int slot, int2 filtered, inout bool touched) {
  float2 guess = After(own, -time);
  Try best = {0.0f.xx, own.w, true};
  [branch] if (any(own.xy != 0.0f)) best = TryAt(pixel, guess, time);
  // If what was found is nearer, it hides the pixel's own surface. If not, it has been uncovered.
  float2 hidden = best.depth < own.w ? guess : best.source;

  float2 from_centre = float2(uint2(pixel) % kCell) - float(kCell - 1) * 0.5f;
  for (int i = 0; i < 2; ++i) {
    float4 mover = passing[slot + i];
    [branch] if (mover.w == 0.0f) continue;
    float2 other = After(Beside(mover, from_centre), -time);
    precise float apart = Major(other - guess);
    [branch] if (apart <= kSamePlace) continue;
    Try rival = TryAt(pixel, other, time);
    if (!rival.holds || (best.holds && rival.depth >= best.depth)) continue;
    best = rival;
    // Its outline was tested at a whole pixel, and filtering would blend in what lies beside it.
    best.source = other;
    filtered = 0;
    touched = true;
  }
  if (best.holds) return ColourAt(pixel, best.source, filtered);
  return Bilinear(backdrop, (float2(pixel) + 0.5f + hidden) * (1.0f / float(kArcSide)));
}

// A box of velocities is its low corner (xy) and its high corner (zw).
bool IsAlike(float4 own, float speed, float4 other) {
  float exposure = max(-k.earliest, k.latest);
  precise float2 spread = max(other.zw - own.xy, own.zw - other.xy) * exposure;
  precise float allowed = kSamePlace + (speed * exposure) * kSlackShare;
  return max(spread.x, spread.y) <= allowed;
}

// Fills in what the group shares. Every thread must call it.
void Survey(int2 cell, int index) {
  if (index == 0) top_speed = 0u;
  if (index == 0) contested = 0u;
  GroupMemoryBarrierWithGroupSync();
  float4 left = LoadClamped(bounds, cell), right = LoadClamped(bounds, cell + int2(1, 0));
  float4 own = float4(min(left.xy, right.xy), max(left.zw, right.zw));
  float speed = max(Major(own.xy), Major(own.zw));
  bool alike = true;
  if (index < 2 * kSlots) {
    float4 mover = MoverOf(cell + int2(index / kSlots, 0), index % kSlots);
    passing[index] = mover;
    alike = mover.w == 0.0f || IsAlike(own, speed, mover.xyxy);
    InterlockedMax(top_speed, asuint(max(speed, Major(mover.xy))));
  }
  // The cells that the group's own streaks read.
  int2 least = int2(floor(min(own.xy * -k.earliest, own.zw * -k.latest)));
  int2 most = int2(floor(max(own.zw * -k.earliest, own.xy * -k.latest)));
  int2 first = max(cell * kCell + least, 0) / kCell;
  int2 count = min((cell * kCell + int2(GROUP_X, GROUP_Y) + most) / kCell + 1, SizeOf(bounds)) - first;
  for (int i = index; i < count.x * count.y; i += GROUP_X * GROUP_Y) {
    if (!IsAlike(own, speed, bounds[first + int2(i % count.x, i / count.x)])) alike = false;
  }
  if (!alike) InterlockedOr(contested, 1u);
  GroupMemoryBarrierWithGroupSync();
}

// Steps along a straight streak by whole pixels, and weighs each by the time that it takes to pass.
float4 MeanAlongLine(int2 pixel, float2 velocity, float opens) {
  int2 across = abs(velocity.x) >= abs(velocity.y) ? int2(0, 1) : int2(1, 0);
  int2 along = across.yx * (dot(velocity, float2(across.yx)) > 0.0f ? -1 : 1);
  float speed = Major(velocity), slope = -dot(velocity, float2(across)) / speed;
  float start = speed * opens, per_step = 1.0f / (speed * k.duration);
  float step = floor(start + 0.5f), light = 0.0f;
  float4 sum = 0.0f;
  pixel += along * int(step);
  for (int left = int(speed * k.duration) + 2; left > 0; left -= 2) {
    // Two at a time, so that their reads overlap.
    [unroll] for (int i = 0; i < 2; ++i, ++step, pixel += along) {
      float aside = slope * step, by_now = saturate((step + 0.5f - start) * per_step);
      int2 first = pixel + across * int(floor(aside));
      sum += lerp(LoadClamped(colour, first), LoadClamped(colour, first + across), aside - floor(aside)) * (by_now - light);
      light = by_now;
    }
  }
  return sum;
}

// An instant for each pixel of the longest streak. `first_slot` is the first of the cell's.
float4 MeanOfInstants(int2 pixel, float4 own, float opens, int first_slot) {
  precise float longest = asfloat(top_speed) * k.duration;
  float instants = clamp(ceil(longest), 2.0f, float(k.samples));
  float per_instant = Reciprocal(instants);
  precise float moments_per_frame = Reciprocal(k.latest - k.earliest) * float(kMoments);
  precise float streak = Major(own.xy) * k.duration;
  bool touched = Major(own.xy) != 0.0f;
  int2 filtered = int(touched).xx;
  if (streak > kLongStreak) filtered = abs(own.x) >= abs(own.y) ? int2(1, 0) : int2(0, 1);
  float4 sum = 0.0f;
  float light = 0.0f;
  for (float i = 0.0f; i < instants; ++i) {
    precise float time = opens + ((i + 0.5f) * per_instant) * k.duration;
    precise float moment = (time - k.earliest) * moments_per_frame;
    float by_now = LightBy(shutter, (i + 1.0f) * per_instant);
    [branch] if (contested == 0u) {
      sum += ColourAt(pixel, After(own, -time), filtered) * (by_now - light);
    } else {
      sum += SeenAt(pixel, own, time, first_slot + 2 * clamp(int(moment), 0, kMoments - 1), filtered, touched) * (by_now - light);
    }
    light = by_now;
  }
  // A still pixel that nothing covered keeps its bits, which the sum would round.
  return touched ? sum : colour[pixel];
}

[numthreads(GROUP_X, GROUP_Y, 1)]
void expose(uint3 id : SV_DispatchThreadID, uint3 group : SV_GroupID, uint3 thread : SV_GroupThreadID) {
  Survey(int2(2 * group.x, group.y), int(thread.y * GROUP_X + thread.x));
  int2 pixel = min(int2(id.xy), SizeOf(colour) - 1);
  if (top_speed == 0u) {
    result[id.xy] = colour[pixel];
    return;
  }
  float4 own = arcs[pixel];
  float exposure = max(-k.earliest, k.latest);
  precise float opens = k.opens + k.delay_per_row * float(pixel.y);
  precise float streak = Major(own.xy) * k.duration;
  precise float sag = (abs(own.z) * Major(own.xy)) * (exposure * exposure) * 0.5f;
  bool even = contested == 0u && k.shaped == 0 && asfloat(top_speed) * k.duration < float(k.samples);
  [branch] if (even && streak > kLongStreak && sag < kStraightSag) {
    result[id.xy] = MeanAlongLine(pixel, own.xy, opens);
  } else {
    result[id.xy] = MeanOfInstants(pixel, own, opens, int(thread.x) / kCell * kSlots);
  }
}

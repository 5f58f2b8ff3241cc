// Sorts pixels into three layers: near, slight and far. split.h describes them.
#include "constants.hlsli"
#include "realtime/discs.hlsli"

Texture2D<float4> dimmed : register(t0);
Texture2D<float> cocs : register(t1);
Texture2D<float4> backdrop : register(t2);
Texture2D<float> backdrop_cocs : register(t3);
RWTexture2D<float4> slight_colour : register(u0);
RWTexture2D<float4> slight_discs : register(u1);
RWTexture2D<float4> pairs : register(u2);
RWTexture2D<float4> sides_near_colour : register(u3);
RWTexture2D<float4> sides_near_discs : register(u4);
RWTexture2D<float4> sides_far_colour : register(u5);
RWTexture2D<float4> sides_far_discs : register(u6);

// Each surface has a weight of 1.
struct Pair {
  Sum front, back;
  float cover;
};

Sum Surface(float4 colour, float coc) { return SumOf(colour, float2(1.0f, coc)); }

// The way to the neighbour whose CoC differs most, or 0 if the pixel is on no edge.
int2 AcrossEdge(int2 pixel, float coc) {
  int2 way = 0;
  float most = kLeastStep;
  [unroll] for (int i = 0; i < 8; ++i) {
    precise float rise = abs(LoadClamped(cocs, pixel + kCompass[i]) - coc) * (i < 4 ? 1.0f : kCornerShare);
    if (rise > most) way = kCompass[i];
    most = max(most, rise);
  }
  return way;
}

// The colour one step on from `pixel`, if that lies on the same surface: it is purer.
float4 Purest(int2 pixel, int2 way, float coc, float rise) {
  precise float tolerance = rise * kSameSurface;
  precise float apart = abs(LoadClamped(cocs, pixel + way) - coc);
  return LoadClamped(dimmed, apart < tolerance ? pixel + way : pixel);
}

// How much of `other` the pixel holds, by its place between the two colours.
float ShareOf(float4 seen, float4 own, float4 other) {
  float scale = 1.0f / (Light(own) + Light(other) + kTiny);
  float3 from = own.rgb * scale, to = other.rgb * scale, gap = to - from;
  float doubt = kColourDoubt * (dot(from, from) + dot(to, to)) + kTiny;
  float along = dot(clamp(seen.rgb * scale, -1.0f, 1.0f) - from, gap) / (dot(gap, gap) + doubt);
  // What is left must have no negative light, and an alpha from 0 to 1.
  float4 room = (seen + kTiny) / max(other, kTiny);
  float most = min(min(min(room.r, room.g), min(room.b, room.a)), (1.0f - seen.a + kAlphaSlack) / max(1.0f - other.a, kTiny));
  return max(min(min((along - kTextureShare) / (1.0f - kTextureShare), kMostShare), most), 0.0f);
}

Pair PairAt(int2 pixel) {
  float4 seen = dimmed[pixel];
  float coc = cocs[pixel];
  bool near = -coc > kFadeFrom * float(kSlightRadius);
  Pair pair;
  pair.front = Surface(seen, coc);
  pair.back = pair.front;
  pair.cover = 1.0f;
  int2 way = AcrossEdge(pixel, coc);
  float other_coc = LoadClamped(cocs, pixel + way);
  if (other_coc > coc || (other_coc < coc && !near)) {
    precise float rise = abs(other_coc - coc);
    Sum other = Surface(Purest(pixel + way, way, other_coc, rise), other_coc);
    float share = ShareOf(seen, Purest(pixel, -way, coc, rise), other.colour);
    Sum own = Surface((seen - other.colour * share) / (1.0f - share), coc);
    pair.front = own;
    pair.back = other;
    pair.cover = 1.0f - share;
    if (other_coc < coc) {
      pair.front = other;
      pair.back = own;
      pair.cover = share;
    }
  }
  if (near) pair.back = Surface(Bilinear(backdrop, Reduced(pixel, 2)), Bilinear(backdrop_cocs, Reduced(pixel, 2)));
  return pair;
}

// A drawn disc reaches its neighbours only from half a pixel on, and a true one at once.
float Widened(float radius) { return max(radius, min(0.5f + radius * (radius + 1.0f) / 4.0f, 1.0f)); }

groupshared float4 shared_colours[2][GROUP_X * GROUP_Y];
groupshared float2 shared_weights[2][GROUP_X * GROUP_Y];

void Share(int side, uint index, Sum sum) {
  shared_colours[side][index] = sum.colour;
  shared_weights[side][index] = float2(sum.weight, sum.coc);
}

Sum MeanOfQuad(int side, uint corner) {
  Sum sum = (Sum)0;
  [unroll] for (uint i = 0; i < 4; ++i) {
    uint index = corner + i / 2 * GROUP_X + i % 2;
    sum = Add(sum, SumOf(shared_colours[side][index], shared_weights[side][index]), 0.25f);
  }
  return sum;
}

[numthreads(GROUP_X, GROUP_Y, 1)]
void split(uint3 id : SV_DispatchThreadID, uint3 thread : SV_GroupThreadID) {
  Pair pair = PairAt(min(int2(id.xy), SizeOf(dimmed) - 1));
  float limit = float(kSlightRadius), nearness = Leaving(-pair.front.coc, limit);
  float hidden = max(Ramp(-pair.front.coc, kHiddenRamp), nearness * kLeastHidden);
  float front = pair.cover * (1.0f - nearness), back = 1.0f - pair.cover * (1.0f - hidden);
  float2 far = float2(front * Leaving(pair.front.coc, limit), back * Leaving(pair.back.coc, limit));
  Sum slight = Add(Scaled(pair.front, front - far.x), pair.back, back - far.y);
  slight_colour[id.xy] = slight.colour;
  slight_discs[id.xy] = DiscOf(slight, Widened(RoundRadius(MeanCoc(slight), limit)), 1.0f);
  pairs[id.xy] = float4(pair.front.coc, pair.cover, pair.back.coc, (pair.front.coc * front + pair.back.coc * back) / (front + back));

  uint index = thread.y * GROUP_X + thread.x;
  Share(0, index, Scaled(pair.front, pair.cover * nearness));
  Share(1, index, Add(Scaled(pair.front, far.x), pair.back, far.y));
  GroupMemoryBarrierWithGroupSync();
  // The first quarter of the threads finish the near layer, and the second the far one.
  const uint QUADS = GROUP_X * GROUP_Y / 4;
  if (index >= 2 * QUADS) return;
  uint2 quad = uint2(index % (GROUP_X / 2), index % QUADS / (GROUP_X / 2)), texel = (id.xy - thread.xy) / 2 + quad;
  Sum mean = MeanOfQuad(int(index / QUADS), 2 * (quad.y * GROUP_X + quad.x));
  float4 disc = LevelDisc(mean, 2.0f);
  if (index < QUADS) {
    sides_near_colour[texel] = mean.colour;
    sides_near_discs[texel] = disc;
  } else {
    sides_far_colour[texel] = mean.colour;
    sides_far_discs[texel] = disc;
  }
}

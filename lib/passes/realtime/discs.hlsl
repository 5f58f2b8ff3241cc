// The reduced levels of dof.realtime. Each passes its largest discs on to the next, and then draws the rest.
#include "constants.hlsli"
#ifdef STAGE_draw_level
#define REACH kLevelRadius
#endif
#include "realtime/discs.hlsli"

Texture2D<float4> layers_near_colour : register(t0);
Texture2D<float4> layers_near_discs : register(t1);
Texture2D<float4> layers_far_colour : register(t2);
Texture2D<float4> layers_far_discs : register(t3);

#ifdef STAGE_reduce
RWTexture2D<float4> next_near_colour : register(u0);
RWTexture2D<float4> next_near_discs : register(u1);
RWTexture2D<float4> next_far_colour : register(u2);
RWTexture2D<float4> next_far_discs : register(u3);

Sum Larger(Texture2D<float4> colours, Texture2D<float4> discs, uint2 texel) {
  Sum sum = (Sum)0;
  [unroll] for (int i = 0; i < 4; ++i) {
    int2 source = 2 * int2(texel) + int2(i % 2, i / 2);
    float4 disc = LoadClamped(discs, source);
    sum = Add(sum, SumOf(LoadClamped(colours, source), disc.y * float2(1.0f, disc.x)),
              0.25f * Leaving(abs(disc.x), float(kLevelRadius) * k.side));
  }
  return sum;
}

[numthreads(GROUP_X, GROUP_Y, 1)]
void reduce(uint3 id : SV_DispatchThreadID) {
  Sum near = Larger(layers_near_colour, layers_near_discs, id.xy);
  Sum far = Larger(layers_far_colour, layers_far_discs, id.xy);
  next_near_colour[id.xy] = near.colour;
  next_near_discs[id.xy] = LevelDisc(near, 2.0f * k.side);
  next_far_colour[id.xy] = far.colour;
  next_far_discs[id.xy] = LevelDisc(far, 2.0f * k.side);
}
#endif

#ifdef STAGE_draw_level
Texture2D<float4> larger_near_colour : register(t4);
Texture2D<float2> larger_near_weights : register(t5);
Texture2D<float4> larger_far_colour : register(t6);
Texture2D<float2> larger_far_weights : register(t7);
RWTexture2D<float4> sums_near_colour : register(u0);
RWTexture2D<float2> sums_near_weights : register(u1);
RWTexture2D<float4> sums_far_colour : register(u2);
RWTexture2D<float2> sums_far_weights : register(u3);

// The first slice of groups draws the near layer, and the second the far one. Before the focus a
// larger disc is nearer, and beyond it a larger disc is farther.
[numthreads(GROUP_X, GROUP_Y, 1)]
void draw_level(uint3 group : SV_GroupID, uint3 thread : SV_GroupThreadID) {
  int2 corner = int2(group.xy) * GROUP_X;
  if (group.z == 0u) {
    ShareBeneath(0, larger_near_colour, larger_near_weights, corner, thread.xy);
    Draw(layers_near_colour, layers_near_discs, corner, thread.xy);
    [unroll] for (int row = 0; row < ROWS; ++row) {
      uint2 texel = TexelOf(thread.xy, row);
      Sum near = Fill(Magnified(0, texel), drawn[row].front);
      sums_near_colour[corner + texel] = near.colour;
      sums_near_weights[corner + texel] = float2(near.weight, near.coc);
    }
  } else {
    ShareBeneath(0, larger_far_colour, larger_far_weights, corner, thread.xy);
    Draw(layers_far_colour, layers_far_discs, corner, thread.xy);
    [unroll] for (int row = 0; row < ROWS; ++row) {
      uint2 texel = TexelOf(thread.xy, row);
      Sum far = Fill(drawn[row].front, Magnified(0, texel));
      sums_far_colour[corner + texel] = far.colour;
      sums_far_weights[corner + texel] = float2(far.weight, far.coc);
    }
  }
}
#endif

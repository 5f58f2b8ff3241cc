// The last stage of dof.realtime. It draws the slight layer, joins it to the near and the far one, and
// adds the sprites.
#include "constants.hlsli"
#define REACH kSlightRadius
#define ORDERED
#include "realtime/discs.hlsli"

Texture2D<float4> slight_colour : register(t0);
Texture2D<float4> slight_discs : register(t1);
Texture2D<float4> pairs : register(t2);
Texture2D<float4> sums_near_colour : register(t3);
Texture2D<float2> sums_near_weights : register(t4);
Texture2D<float4> sums_far_colour : register(t5);
Texture2D<float2> sums_far_weights : register(t6);
Texture2D<float4> lights : register(t7);
Texture2D<float4> shapes : register(t8);
RWTexture2D<float4> result : register(u0);

// The factor by which the aperture must grow to reach a point.
float Gauge(float2 spot) {
  float radius = length(spot);
  if (k.blades == 0) return radius;
  float2 normal = k.first_blade;
  float along = kTiny;
  for (int i = 0; i < k.blades; ++i) {
    along = max(along, dot(spot, normal));
    normal = float2(normal.x * k.next_blade.x - normal.y * k.next_blade.y, normal.x * k.next_blade.y + normal.y * k.next_blade.x);
  }
  return radius / (k.straight * radius / along + k.curvature + kTiny);
}

// Whether a surface is part of a layer, and in front of a sprite.
float Hides(float surface, float layer, float sprite) {
  return Behind(sprite, surface, sprite) * saturate(2.0f - abs(surface - layer) / max(kLayerWidth * abs(layer), 1.0f));
}

// The share of a sprite's light that passes a layer, whose CoC and presence are `layer`. The ray from
// the lens point `lens` is followed to the layer's depth, where it may meet a surface.
float Passes(int2 pixel, float2 lens, float2 layer, float sprite) {
  float strength = layer.y * Behind(sprite, layer.x, sprite);
  if (strength == 0.0f) return 1.0f;
  float2 offset = lens * -layer.x, share = offset - floor(offset);
  float hidden = 0.0f;
  [unroll] for (int i = 0; i < 4; ++i) {
    int2 corner = int2(i % 2, i / 2);
    float4 pair = LoadClamped(pairs, pixel + int2(floor(offset)) + corner);
    float2 weights = lerp(1.0f - share, share, float2(corner));
    hidden += weights.x * weights.y * max(pair.y * Hides(pair.x, layer.x, sprite), Hides(pair.z, layer.x, sprite));
  }
  return 1.0f - strength * hidden;
}

// For each of a thread's pixels: the CoC and the presence of each layer, the least CoC of those that
// are present, and the light of its sprites.
struct Lit {
  float2 layers[3];
  float nearest;
  float3 light;
};
static Lit lit[ROWS];

// Sprites take the place of the window, once that has been drawn.
static const uint MOST_SPRITES = WINDOW * WINDOW / 2;

struct Sprite {
  float2 centre;  // From the group's corner.
  float squared_reach;
  float squared_core;  // Within this it covers a pixel whole.
  float3 light;
  float hidden_before;  // A layer can hide it if its CoC is less.
  float coc, reach, edge;
};

void ShareSprite(uint slot, int2 cell, int2 corner) {
  float4 light = lights[cell], shape = shapes[cell];
  float reach = light.w + 0.5f * shape.w;
  float core = max(reach - shape.w, 0.0f) * (k.blades == 0 ? 1.0f : k.straight + k.curvature);
  window_discs[slot] = float4(float2(cell * kSpriteCell - corner) + shape.xy, reach * reach, core * core);
  window_colours[slot] = float4(light.rgb, shape.z - 0.5f * max(kDepthTolerance * abs(shape.z), 1.0f));
  window_discs[MOST_SPRITES + slot] = float4(shape.z, reach, shape.w, 0.0f);
}

Sprite SharedSprite(uint slot) {
  float4 place = window_discs[slot], light = window_colours[slot], shape = window_discs[MOST_SPRITES + slot];
  Sprite sprite = {place.xy, place.z, place.w, light.rgb, light.w, shape.x, shape.y, shape.z};
  return sprite;
}

void AddSprite(Sprite sprite, int2 corner, uint2 texel, inout Lit pixel) {
  float2 offset = (float2(texel) - sprite.centre) * k.stretch;
  float squared = dot(offset, offset), cover = 1.0f;
  if (squared >= sprite.squared_reach) return;
  [branch] if (squared >= sprite.squared_core) {
    cover = smoothstep(0.0f, sprite.edge, sprite.reach - Gauge(sprite.coc < 0.0f ? -offset : offset));
  }
  [branch] if (pixel.nearest < sprite.hidden_before) {
    float2 lens = offset / (k.stretch * (sprite.coc < 0.0f ? -1.0f : 1.0f) * max(sqrt(squared), abs(sprite.coc)));
    [unroll] for (int i = 0; i < 3; ++i) cover *= Passes(corner + int2(texel), lens, pixel.layers[i], sprite.coc);
  }
  pixel.light += sprite.light * cover;
}

// The group looks at this many cells at a time, and marks those whose sprite reaches it.
static const uint SURVEYED = 768;
groupshared uint marks[SURVEYED / 32];

struct Cells {
  int2 first;
  uint columns, count;
};

int2 CellOf(Cells cells, uint index) {
  uint row = uint((float(index) + 0.5f) / float(cells.columns));
  return cells.first + int2(index - row * cells.columns, row);
}

// From its cell alone, which saves waiting for its shape.
bool MayReach(int2 cell, float radius, int2 corner) {
  int2 gap = max(max(cell * kSpriteCell - (corner + GROUP_X - 1), corner - (cell * kSpriteCell + kSpriteCell - 1)), 0);
  return radius > 0.0f && length(float2(gap)) < radius + kWidestEdge / 2.0f;
}

// Draws the sprites of the marked cells, in order.
void DrawMarked(Cells cells, uint batch, int2 corner, uint2 thread) {
  uint total = 0;
  [unroll] for (uint word = 0; word < SURVEYED / 32; ++word) total += countbits(marks[word]);
  for (uint done = 0; done < total; done += MOST_SPRITES) {
    uint count = min(total - done, MOST_SPRITES);
    for (uint slot = thread.y * GROUP_X + thread.x; slot < count; slot += THREADS) {
      uint word = 0, rank = done + slot;
      for (; rank >= countbits(marks[word]); ++word) rank -= countbits(marks[word]);
      uint bits = marks[word];
      for (; rank > 0u; --rank) bits &= bits - 1u;
      ShareSprite(slot, CellOf(cells, batch + word * 32 + firstbitlow(bits)), corner);
    }
    GroupMemoryBarrierWithGroupSync();
    for (uint slot = 0; slot < count; ++slot) {
      Sprite sprite = SharedSprite(slot);
      [unroll] for (int row = 0; row < ROWS; ++row) AddSprite(sprite, corner, TexelOf(thread, row), lit[row]);
    }
    GroupMemoryBarrierWithGroupSync();
  }
}

void DrawSprites(int2 corner, uint2 thread) {
  uint index = thread.y * GROUP_X + thread.x;
  Cells cells;
  cells.first = max(corner - k.sprite_reach, 0) / kSpriteCell;
  int2 size = min((corner + GROUP_X + k.sprite_reach) / kSpriteCell + 1, SizeOf(lights)) - cells.first;
  cells.columns = size.x;
  cells.count = size.x * size.y;
  for (uint batch = 0; batch < cells.count; batch += SURVEYED) {
    if (batch > 0u) GroupMemoryBarrierWithGroupSync();
    if (index < SURVEYED / 32) marks[index] = 0u;
    float radii[SURVEYED / THREADS];
    [unroll] for (uint i = 0; i < SURVEYED / THREADS; ++i) radii[i] = LoadClamped(lights, CellOf(cells, batch + i * THREADS + index)).w;
    GroupMemoryBarrierWithGroupSync();
    [unroll] for (uint i = 0; i < SURVEYED / THREADS; ++i) {
      uint own = i * THREADS + index;
      if (radii[i] == 0.0f || batch + own >= cells.count) continue;
      if (MayReach(CellOf(cells, batch + own), radii[i], corner)) InterlockedOr(marks[own / 32], 1u << own % 32);
    }
    GroupMemoryBarrierWithGroupSync();
    DrawMarked(cells, batch, corner, thread);
  }
}

float2 Presence(Sum layer) { return float2(MeanCoc(layer), saturate(layer.weight * kPresence)); }

// Joins the layers at one of the thread's pixels, and notes them for the sprites.
float4 Joined(uint2 texel, Drawn discs, out Lit pixel) {
  // A disc from behind the pixel's own surface shows only as far as that surface is see-through.
  Sum near = Magnified(0, texel), slight = Fill(discs.front, discs.behind), far = Magnified(1, texel);
  pixel.layers[0] = Presence(near);
  pixel.layers[1] = Presence(slight);
  pixel.layers[2] = Presence(far);
  pixel.nearest = 1.0f / kTiny;
  [unroll] for (int i = 0; i < 3; ++i) {
    if (pixel.layers[i].y > 0.0f) pixel.nearest = min(pixel.nearest, pixel.layers[i].x);
  }
  pixel.light = 0.0f;
  // The far layer is made whole first, since it goes on behind what is nearer.
  Sum seen = Fill(Fill(near, slight), Scaled(far, 1.0f / max(far.weight, 1.0f / kPresence)));
  return seen.colour / max(seen.weight, kTiny);
}

[numthreads(GROUP_X, GROUP_Y, 1)]
void resolve(uint3 group : SV_GroupID, uint3 thread : SV_GroupThreadID) {
  int2 corner = int2(group.xy) * GROUP_X;
  ShareBeneath(0, sums_near_colour, sums_near_weights, corner, thread.xy);
  ShareBeneath(1, sums_far_colour, sums_far_weights, corner, thread.xy);
  [unroll] for (int row = 0; row < ROWS; ++row) drawn[row].own_coc = LoadClamped(pairs, corner + int2(TexelOf(thread.xy, row))).w;
  Draw(slight_colour, slight_discs, corner, thread.xy);
  float4 joined[ROWS];
  [unroll] for (int row = 0; row < ROWS; ++row) joined[row] = Joined(TexelOf(thread.xy, row), drawn[row], lit[row]);
  DrawSprites(corner, thread.xy);
  [unroll] for (int row = 0; row < ROWS; ++row) result[corner + TexelOf(thread.xy, row)] = joined[row] + float4(lit[row].light, 0.0f);
}

// Bounds on where each block of surfaces can go, and from them the work of each tile. So cost
// follows the content: a sharp, still tile draws one view of a few blocks.
#include "constants.hlsli"
#include "multiview/blocks.hlsli"

RWTexture2DArray<float4> result : register(u0);

#ifdef STAGE_blocks
Texture2D<float4> geometries : register(t0);
Texture2D<float4> paths : register(t1);

// Highlights are merged in cells that are small beside their blur.
float SpriteCell(float least_blur) {
  float cell = 1.0f;
  while (cell < kBlockSide && 2.0f * cell <= least_blur) cell *= 2.0f;
  return cell;
}

float ViewsWanted(Block b) {
  if (k.real_lens) return float(k.most_views);
  float2 fastest = max(-b.least_path.xy, b.most_path.xy);
  float radius = LargestRadius(b);
  float speed = max(fastest.x, fastest.y);
  if (radius + speed < kLeastBlur) return 1.0f;
  precise float wanted = kLeastViews + radius * kViewsPerRadius +
                         speed * (k.closes - k.opens) * (kViewsPerLength + radius * 2.0f);
  return wanted;
}

static const float HUGE = 1e30f;

// Of some of a block's surfaces. The terms are the CoC, the least blur of a highlight, and the coverage.
struct Range {
  float4 least_path, most_path;
  float3 least;
  float most_coc;
};

Range Union(Range a, Range b) {
  Range both = {min(a.least_path, b.least_path), max(a.most_path, b.most_path), min(a.least, b.least), max(a.most_coc, b.most_coc)};
  return both;
}

Range RangeOfColumn(int2 top) {
  Range range = {HUGE.xxxx, -HUGE.xxxx, HUGE.xxx, -HUGE};
  [unroll] for (int y = 0; y < kBlockSide; ++y) {
    float4 geometry = geometries[top + int2(0, y)], path = 0.0f;
    if (k.moving) path = paths[top + int2(0, y)];
    float streak = (abs(path.x) + abs(path.y)) * (k.closes - k.opens);
    float blur = geometry.z != 0.0f ? max(abs(geometry.y) / 8.0f, streak / 128.0f) : HUGE;
    Range own = {path, path, float3(geometry.y, blur, geometry.w), geometry.y};
    if (geometry.x > 0.0f) range = Union(range, own);
  }
  return range;
}

groupshared Range columns[GROUP_X * GROUP_Y];

// A thread measures one column of a block, and the first joins them.
[numthreads(GROUP_X, GROUP_Y, 1)]
void blocks(uint3 thread : SV_DispatchThreadID, uint index : SV_GroupIndex) {
  int2 top = int2(thread.x, thread.y * kBlockSide), id = top / kBlockSide;
  Range range = RangeOfColumn(top);
  columns[index] = range;
  GroupMemoryBarrierWithGroupSync();
  if (index % kBlockSide != 0u) return;
  for (uint i = 1; i < kBlockSide; ++i) range = Union(range, columns[index + i]);
  bool partial = k.coverage_steps > 0 && range.least.z < 1.0f;
  int row = id.y % (k.layer_rows / kBlockSide);
  Block b = (Block)0;
  if (range.least.x < HUGE) {
    b.least_path = range.least_path;
    b.most_path = range.most_path;
    b.least_coc = range.least.x;
    b.most_coc = range.most_coc;
    b.sprite_cell = range.least.y < HUGE ? int(SpriteCell(range.least.y)) : 0;
    b.corner = int2(id.x, row) * kBlockSide - k.apron;
    b.delay = DelayOf(row);
    b.views_wanted = max(ViewsWanted(b), partial ? float(k.coverage_steps) : 0.0f);
    b.sweep = SweepOf(b);
  }
  result[int3(id.xy, 0)] = b.least_path;
  result[int3(id.xy, 1)] = b.most_path;
  result[int3(id.xy, 2)] = float4(b.least_coc, b.most_coc, b.views_wanted, b.sprite_cell);
  result[int3(id.xy, 3)] = float4(b.sweep);
  result[int3(id.xy, 4)] = float4(partial ? 1.0f : 0.0f, 0.0f, 0.0f, 0.0f);
}
#endif

#ifdef STAGE_tiles
Texture2DArray<float4> block_bounds : register(t0);

groupshared int sides[4];
groupshared uint most_wanted;  // A positive float.

// A group finds one tile.
[numthreads(GROUP_X, GROUP_Y, 1)]
void tiles(uint3 id : SV_GroupID, uint3 thread : SV_GroupThreadID, uint index : SV_GroupIndex) {
  uint columns, rows, slices;
  block_bounds.GetDimensions(columns, rows, slices);
  int2 count = int2(columns, k.layer_rows / kBlockSide);
  int2 corner = int2(id.xy) * TILE;
  int2 first = max(corner + k.apron - k.reach, 0) / kBlockSide + int2(thread.xy);
  int2 end = min((corner + TILE + k.apron + k.reach) / kBlockSide + 1, count);

  int4 window = int4(count, 0, 0);
  float wanted = 1.0f;
  if (index < 4u) sides[index] = window[index];
  if (index == 0u) most_wanted = asuint(wanted);
  GroupMemoryBarrierWithGroupSync();
  for (int layer = 0; layer < k.layers; ++layer) {
    for (int row = first.y; row < end.y; row += GROUP_Y) {
      for (int column = first.x; column < end.x; column += GROUP_X) {
        Block b = LoadBlock(block_bounds, int3(column, row, layer));
        if (!Reaches(b, corner, TILE)) continue;
        window = int4(min(window.xy, int2(column, row)), max(window.zw, int2(column, row) + 1));
        wanted = max(wanted, b.views_wanted);
      }
    }
  }
  if (window.z > 0) {
    InterlockedMin(sides[0], window.x);
    InterlockedMin(sides[1], window.y);
    InterlockedMax(sides[2], window.z);
    InterlockedMax(sides[3], window.w);
    InterlockedMax(most_wanted, asuint(wanted));
  }
  GroupMemoryBarrierWithGroupSync();
  if (index != 0u) return;
  int level = 0;
  // Counted, not searched for: see docs/gpu.md on loops and libvkd3d.
  for (int i = 0; ViewsAt(i) > 1; ++i) level += float(ViewsAt(i + 1)) >= asfloat(most_wanted) ? 1 : 0;
  result[int3(id.xy, 0)] = float4(sides[0], sides[1], sides[2], sides[3]);
  result[int3(id.xy, 1)] = level;
}
#endif

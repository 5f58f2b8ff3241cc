// One view of one group's pixels: every surface that can reach them is moved to where the view sees
// it, and the nearest wins.
#ifndef DEPTH_BUFFER_HLSLI
#define DEPTH_BUFFER_HLSLI

#include "multiview/blocks.hlsli"

Texture2D<float4> colours : register(t0);
Texture2D<float4> geometries : register(t1);
Texture2D<float4> paths : register(t2);
Texture2DArray<float4> blocks : register(t3);

static const int2 GROUP = int2(GROUP_X, GROUP_Y);
static const int THREADS = GROUP_X * GROUP_Y;
static const int BLOCK_PIXELS = kBlockSide * kBlockSide;
// A ring of one pixel around the group finds cracks. The rest of the stride keeps the rows of a
// patch in different banks of shared memory.
static const int STRIDE = GROUP_X + 8;
static const int CELLS = STRIDE * (GROUP_Y + 2);
static const int MOST_LISTED = 256;
// More surfaces at a time gain nothing, as a thread runs out of registers.
static const int BATCH = 3;
static const uint NO_SOURCE = 0xFFFFFFFFu;
static const float STILL = 1e9f;  // No delay is so long, and its square is finite.

struct View {
  float2 lens;
  float time;
  float opacity;  // At which a probe stops.
  float2 jitter;
  float coverage;  // A surface with less is not there.
  float weight;
};

struct Group {
  int2 corner;  // In the picture.
  int4 window;  // The columns and rows of the blocks that can reach it.
  int thread;
};

// A block that the group has a use for. Pairs have y in the high half and x in the low.
struct Listed {
  uint source;  // Its corner in the stack.
  uint corner;  // The same, from the group's.
  uint part;    // For a view, a bit for each column and row that can land. For highlights, its sprite cell.
  float delay;  // For a view, STILL if it has no path.
};

groupshared uint keys[CELLS];     // Positive floats, which order as their bits do.
groupshared uint sources[CELLS];  // Stale where the key is 0.
groupshared uint limits[CELLS];
groupshared Listed list[MOST_LISTED];
groupshared uint list_size;

// Threads are laid out in patches of 8x4 pixels, so that those of a wave mostly branch alike.
int2 PlaceOf(uint thread, uint width) {
  return int2(thread % 8 + thread / 32 * 8 % width, thread / 8 % 4 + thread / (4 * width) * 4);
}
int2 PixelOf(int thread) { return PlaceOf(thread, GROUP_X); }
int IndexOf(int2 pixel) { return (pixel.y + 1) * STRIDE + pixel.x + 1; }
uint Pack(int2 pair) { return uint(pair.y) << 16 | (uint(pair.x) & 0xFFFFu); }
int2 Unpack(uint pair) { return int2(pair & 0xFFFFu, pair >> 16); }
int2 UnpackSigned(uint pair) { return int2(pair << 16, pair) >> 16; }

int CandidateCount(Group g) {
  int2 size = max(g.window.zw - g.window.xy, 0);
  return size.x * size.y * k.layers;
}

// In the order of the stack.
Block Candidate(Group g, int index) {
  uint2 size = uint2(max(g.window.zw - g.window.xy, 1));
  uint row = uint(index) / size.x;
  return LoadBlock(blocks, int3(g.window.xy + int2(uint(index) % size.x, row % size.y), row / size.y));
}

// Lists a block, if any of its pixels can land in the group or its ring. False if the list is full.
bool Announce(Group g, Block b, View view) {
  // For the last bits of a displacement.
  const float kMargin = 1.0f / 16;
  float4 travel = TravelOf(b, view.time.xx) + view.jitter.xyxy;
  float2 least = b.least_coc * view.lens, most = b.most_coc * view.lens;
  int2 corner = b.corner - g.corner;
  int2 first = max(-1 - corner - int2(floor(travel.zw + max(least, most) + kMargin)), 0);
  int2 last = min(GROUP - corner - int2(floor(travel.xy + min(least, most) - kMargin)), kBlockSide - 1);
  if (b.views_wanted == 0.0f || any(first > last)) return true;
  uint slot;
  InterlockedAdd(list_size, 1u, slot);
  if (slot >= MOST_LISTED) return false;
  bool moves = any(b.least_path != 0.0f) || any(b.most_path != 0.0f);
  Listed block = {Pack(b.source), Pack(corner), Pack(int2((2u << uint2(last)) - (1u << uint2(first)))), moves ? b.delay : STILL};
  list[slot] = block;
  return true;
}

// The whole pixels by which a view moves a surface, in a row of its block.
int2 StepOf(float coc, float4 path, View view, float delay, int row) {
  precise float t = (view.time + delay) + float(row) * k.delay_per_row;
  precise float2 moved = ((coc * view.lens + path.xy * t) + path.zw * (t * t)) + view.jitter;
  return int2(floor(moved));
}

// Each thread lands one surface of BATCH blocks. It reads them all before it uses any, so that it waits
// for memory once. The depth test takes two steps: the first finds the winning key, the second the
// first surface that has it.
void Land(Group g, int first, int count, View view, bool peel) {
  int2 within = PlaceOf(uint(g.thread) % BLOCK_PIXELS, kBlockSide);
  uint own = Pack(int2(1u << uint2(within)));
  Listed listed[BATCH];
  float4 geometry[BATCH], path[BATCH];
  [unroll] for (int i = 0; i < BATCH; ++i) {
    int slot = first + i * (THREADS / BLOCK_PIXELS) + int(uint(g.thread) / BLOCK_PIXELS);
    listed[i] = list[min(slot, MOST_LISTED - 1)];
    listed[i].source += Pack(within);
    geometry[i] = path[i] = 0.0f;
    bool wanted = slot < count && (listed[i].part & own) == own;
    if (wanted) geometry[i] = geometries[Unpack(listed[i].source)];
    if (wanted && listed[i].delay != STILL) path[i] = paths[Unpack(listed[i].source)];
  }
  uint key[BATCH];
  int index[BATCH];
  [unroll] for (int i = 0; i < BATCH; ++i) {
    key[i] = 0u;
    index[i] = 0;
    if (geometry[i].x <= 0.0f || (k.coverage_steps > 0 && geometry[i].w < view.coverage)) continue;
    int2 pixel = UnpackSigned(listed[i].corner) + within + StepOf(geometry[i].y, path[i], view, listed[i].delay, within.y);
    if (any(uint2(pixel + 1) >= uint2(GROUP + 2))) continue;
    index[i] = IndexOf(pixel);
    if (peel) {
      if (asuint(geometry[i].x) >= limits[index[i]]) continue;
    }
    key[i] = asuint(geometry[i].x);
    uint held;
    InterlockedMax(keys[index[i]], key[i], held);
    if (held < key[i]) sources[index[i]] = NO_SOURCE;
  }
  GroupMemoryBarrierWithGroupSync();
  [unroll] for (int i = 0; i < BATCH; ++i) {
    if (key[i] != 0u && keys[index[i]] == key[i]) InterlockedMin(sources[index[i]], listed[i].source);
  }
  GroupMemoryBarrierWithGroupSync();
}

// With `peel`, only surfaces behind those of the last Draw count.
void Draw(Group g, View view, bool peel) {
  int next = g.thread;
  for (bool fresh = true;; fresh = false) {
    if (g.thread == 0) list_size = 0u;
    GroupMemoryBarrierWithGroupSync();
    [unroll] for (int step = 0; step < CELLS; step += THREADS) {
      int i = step + g.thread;
      if (!fresh || i >= CELLS) continue;
      if (peel) limits[i] = keys[i];
      keys[i] = 0u;
    }
    for (; next < CandidateCount(g); next += THREADS) {
      if (!Announce(g, Candidate(g, next), view)) break;
    }
    GroupMemoryBarrierWithGroupSync();
    int offered = int(list_size), count = min(offered, MOST_LISTED);
    // Once at least, for its barriers.
    for (int first = 0; first < max(count, 1); first += BATCH * THREADS / BLOCK_PIXELS) Land(g, first, count, view, peel);
    if (offered == count) return;
  }
}

// A surface that stretches or turns leaves gaps. Where the two pixels on either side were
// neighbours in the frame, the farther of them covers the gap.
void MendCrack(int index, int2 axis, inout uint key, inout uint source) {
  int before = index - axis.x - axis.y * STRIDE;
  int after = index + axis.x + axis.y * STRIDE;
  uint farther = min(keys[before], keys[after]);
  [branch] if (farther <= key) return;
  int2 apart = abs(Unpack(sources[after]) - Unpack(sources[before]));
  if (any(apart > 1) || any(apart < axis)) return;
  key = farther;
  source = keys[before] == farther ? sources[before] : sources[after];
}

#endif

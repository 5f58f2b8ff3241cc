// The arc that each pixel follows, and which movers pass over each cell of the picture, and when.
#include "constants.hlsli"
#include "motion/streaks.hlsli"
#include "realtime/arcs.hlsli"

#ifdef STAGE_fit_arcs
Texture2D<float2> velocity : register(t0);
Texture2D<float> depth : register(t1);
RWTexture2D<float4> arcs : register(u0);

// The change of the vectors along an axis, on the side where it is less: the other may be an edge.
float2 Slope(int2 pixel, int2 axis, float2 own) {
  precise float2 ahead = LoadVelocity(velocity, pixel + axis) - own;
  precise float2 back = own - LoadVelocity(velocity, pixel - axis);
  return Major(ahead) < Major(back) ? ahead : back;
}

// Across a body that has turned, the vectors change as a rotation's matrix does. Slopes that are far
// from any such matrix give no spin.
float Spin(float2 right, float2 down) {
  precise float cosine = 1.0f + (right.x + down.y) * 0.5f;
  precise float sine = (down.x - right.y) * 0.5f;
  precise float misfit = abs((cosine * cosine + sine * sine) - 1.0f) + (abs(right.x - down.y) + abs(right.y + down.x));
  precise float trust = saturate((abs(sine) * 2.0f - misfit) * Reciprocal(abs(sine) + kLeastSine));
  precise float spin = AngleOf(cosine, abs(sine)) * trust;
  return sine < 0.0f ? -spin : spin;
}

[numthreads(GROUP_X, GROUP_Y, 1)]
void fit_arcs(uint3 id : SV_DispatchThreadID) {
  int2 pixel = int2(id.xy);
  float2 back = LoadVelocity(velocity, pixel);
  float spin = Spin(Slope(pixel, int2(1, 0), back), Slope(pixel, int2(0, 1), back));
  // From the chord to the tangent, by the series of (a / 2) / tan(a / 2).
  precise float squared = spin * spin;
  precise float along = squared * (1.0f / 12.0f + squared * (1.0f / 720.0f + squared * (1.0f / 24576.0f))) - 1.0f;
  precise float across = spin * -0.5f;
  precise float2 tangent = float2(back.x * along - back.y * across, back.x * across + back.y * along);
  precise float excess = k.speed_limit * ReciprocalRoot((tangent.x * tangent.x + tangent.y * tangent.y) + 1e-12f);
  tangent = tangent * min(excess, 1.0f);
  precise float z = min(LoadClamped(depth, pixel), kSky) * (1.0f - min(Major(tangent), 1.0f) * kMoverLead);
  arcs[pixel] = float4(tangent, spin, z);
}
#endif

#ifdef STAGE_pick_movers
Texture2D<float4> arcs : register(t0);
RWTexture2D<float4> movers : register(u0);
RWTexture2D<float4> bounds : register(u1);
RWTexture2DArray<uint> slots : register(u2);

[numthreads(GROUP_X, GROUP_Y, 1)]
void pick_movers(uint3 id : SV_DispatchThreadID) {
  float4 nearest = 0.0f, box = LoadClamped(arcs, int2(id.xy) * kCell).xyxy;
  float least = 2.0f * kSky;
  [unroll] for (int i = 0; i < kCell * kCell; ++i) {
    int2 inside = int2(i % kCell, i / kCell);
    float4 arc = LoadClamped(arcs, int2(id.xy) * kCell + inside);
    box = float4(min(box.xy, arc.xy), max(box.zw, arc.xy));
    precise float travel = Major(arc.xy) * max(-k.earliest, k.latest);
    if (travel > kLeastTravel && arc.w < least) {
      nearest = Beside(arc, float(kCell - 1) * 0.5f - float2(inside));
      least = arc.w;
    }
  }
  movers[id.xy] = nearest;
  bounds[id.xy] = box;
  [unroll] for (int slot = 0; slot < kSlots; ++slot) slots[uint3(id.xy, slot)] = 0u;
}
#endif

#ifdef STAGE_sweep
Texture2D<float4> movers : register(t0);
RWTexture2DArray<uint> slots : register(u0);

// The first of the 2x2 cells that a mover overlaps, from its own.
int2 CellAt(float4 mover, float moment) {
  precise float time = k.earliest + moment * ((k.latest - k.earliest) * (1.0f / float(kMoments)));
  return int2(floor(After(mover, time) * (1.0f / float(kCell))));
}

// A thread follows one mover through one moment, in steps of at most a cell.
[numthreads(GROUP_X, GROUP_Y, 1)]
void sweep(uint3 id : SV_DispatchThreadID) {
  int2 cell = int2(id.xy), size = SizeOf(movers);
  float4 mover = LoadClamped(movers, cell);
  if (any(cell >= size) || mover.w == 0.0f) return;
  uint far_key = asuint(mover.w) << 1 & 0xFFFF0000u, near_key = ~far_key & 0xFFFF0000u;
  precise float cells = Major(mover.xy) * ((k.latest - k.earliest) * (1.0f / float(kMoments * kCell)));
  float steps = floor(cells) + 1.0f;
  int2 from = CellAt(mover, float(id.z));
  for (float i = 1.0f; i <= steps; ++i) {
    precise float moment = float(id.z) + i * Reciprocal(steps);
    int2 to = CellAt(mover, moment);
    int2 first = max(max(min(from, to), 1 - kCellBias), -cell);
    int2 last = min(min(max(from, to) + 1, kCellBias - 1), size - 1 - cell);
    for (int y = first.y; y <= last.y; ++y) {
      for (int x = first.x; x <= last.x; ++x) {
        uint way_back = uint((kCellBias - y) << 8 | (kCellBias - x));
        InterlockedMax(slots[uint3(cell + int2(x, y), 2 * id.z)], near_key | way_back);
        InterlockedMax(slots[uint3(cell + int2(x, y), 2 * id.z + 1)], far_key | way_back);
      }
    }
    from = to;
  }
}
#endif

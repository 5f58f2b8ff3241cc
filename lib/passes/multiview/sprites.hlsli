// Highlights. A few hundred views would draw a small bright light as a few hundred dots, so its
// excess is drawn exactly instead: the aperture's shape, swept along the light's path, wherever the
// probes show nothing in the way.
#ifndef SPRITES_HLSLI
#define SPRITES_HLSLI

#include "multiview/probes.hlsli"
#include "multiview/bokeh.hlsli"

Texture2D<float> aperture_table : register(t6);  // The outline's gauge, or a mask's transmission.
Texture2D<float> knots : register(t7);           // Times between pieces of equal light.

// The highlights of one cell, as one light.
struct Sprite {
  float4 light;
  float4 path;
  float2 place;  // From the group's corner.
  float spread;  // The variance of the pixels' places along an axis.
  float key, coc, delay;
};

// False if the cell has none.
bool MergeSprite(Group g, Listed block, int2 cell_corner, out Sprite sprite) {
  sprite = (Sprite)0;
  float total = 0.0f;
  for (int y = 0; y < int(block.part); ++y) {
    for (int x = 0; x < int(block.part); ++x) {
      int2 source = Unpack(block.source) + cell_corner + int2(x, y);
      if (geometries[source].z == 0.0f) continue;
      Surface s = LoadSurface(colours, geometries, paths, source, k.moving != 0);
      float weight = Brightness(s.colour.rgb * abs(s.excess));
      total += weight;
      sprite.light += s.colour * float4(abs(s.excess).xxx, max(-s.excess, 0.0f));
      sprite.place += float2(x, y) * weight;
      sprite.spread += float(x * x + y * y) * weight;
      sprite.key += s.key * weight;
      sprite.coc += s.coc * weight;
      sprite.path += s.path * weight;
    }
  }
  if (!(total > 1e-20f)) return false;
  float2 within = sprite.place / total;
  sprite.spread = max(sprite.spread / total - dot(within, within), 0.0f) / 2.0f;
  sprite.place = within + float2(UnpackSigned(block.corner) + cell_corner) + 0.5f;
  sprite.key /= total;
  sprite.coc /= total;
  sprite.path /= total;
  sprite.delay = block.delay + (float(cell_corner.y) + within.y) * k.delay_per_row;
  return true;
}

// Cat's eye: how much of a lens point the barrel lets through to a pixel.
float BarrelPasses(float2 lens, float2 pixel) {
  if (k.barrel_per_pixel == 0.0f) return 1.0f;
  return saturate((1.0f - length(lens - (pixel - k.centre) * k.barrel_per_pixel)) * kBarrelSharpness + 1.0f);
}

// A small disc does not sum to one over pixels wherever it lies, but two tents do. They serve while
// this is below 1.
float Widening(float square_radius, float spread) { return (square_radius + 4.0f * spread) / 2.0f; }

// The width of a disc's edge. It is as soft as the source pixel, the target pixel, the merged cell
// and one step of the sweep make it together. Their variances add.
float Softness(float radius, float travel, float spread) {
  float stride = min(travel, 2.0f * radius) / (2 * kSweepSteps);
  return sqrt(((2.0f + stride * stride) * kBoxVariance + spread) / kRampVariance);
}

// A sprite's light for each pixel at one instant, around the sprite's centre.
struct Footprint {
  float widening, extent, per_pixel, sharpness, density;
  bool is_real;
  RealFootprint real;
};

Footprint FootprintOf(Sprite sprite, float travel) {
  float radius = max(abs(sprite.coc), kLeastDiscRadius);
  float softness = min(Softness(radius, travel, sprite.spread), 2.0f * radius);
  Footprint f = (Footprint)0;
  f.widening = Widening(sprite.coc * sprite.coc, sprite.spread);
  f.extent = f.widening < 1.0f ? 2.0f : (radius + softness / 2.0f) * k.aperture_extent;
  f.per_pixel = (sprite.coc < 0.0f ? -1.0f : 1.0f) / radius;
  f.sharpness = radius / softness;
  float fringe = k.aperture == kMask ? 0.0f : softness * softness * kRampVariance;
  f.density = 1.0f / (k.aperture_area * (radius * radius + fringe));
  return f;
}

// Moves the sprite to the middle of its bokeh.
Footprint FootprintThroughGlass(inout Sprite sprite, Bokeh bokeh, float travel) {
  sprite.place += bokeh.offset;
  sprite.spread += bokeh.variance;
  Sprite tiny = sprite;
  tiny.coc = sqrt(SquareRadius(bokeh.to_pixels));
  Footprint f = FootprintOf(tiny, travel);
  f.is_real = Widening(SquareRadius(bokeh.to_pixels), sprite.spread) >= 1.0f;
  if (f.is_real) {
    f.real = RealFootprintOf(bokeh, sprite.coc, Softness(tiny.coc, travel, sprite.spread));
    f.extent = f.real.extent;
    f.per_pixel = f.real.per_pixel;
  }
  return f;
}

float FootprintAt(Footprint f, float2 offset, float2 pixel) {
  if (kRealLens && f.is_real) return RealFootprintAt(f.real, offset);
  if (f.widening < 1.0f) {
    float2 narrow = max(1.0f - abs(offset), 0.0f);
    float2 wide = max(2.0f - abs(offset), 0.0f);
    return lerp(narrow.x * narrow.y, wide.x * wide.y / 16.0f, f.widening) * BarrelPasses(0.0f.xx, pixel);
  }
  float2 lens = offset * f.per_pixel;
  float gauge = length(lens);
  float cover = 0.0f;
  if (k.aperture != kDisc) {
    cover = Bilinear(aperture_table, (lens / kApertureSpan + 1.0f) * (SizeOf(aperture_table).x / 2.0f));
    gauge = max(gauge, cover);
  }
  if (k.aperture != kMask) cover = smoothstep(-0.5f, 0.5f, (1.0f - gauge) * f.sharpness);
  return cover * BarrelPasses(lens, pixel) * f.density;
}

// The mean of the footprint along a piece. The steps span only the part that is near the pixel, so a
// long streak is as smooth as a short one. That part is `share` long, about `middle`.
float Sweep(Footprint f, float2 travel, float2 offset, float2 pixel, out float middle, out float share) {
  float span = length(travel);
  middle = 0.5f;
  share = 1.0f;
  if (any(offset < min(travel, 0.0f) - f.extent) || any(offset > max(travel, 0.0f) + f.extent)) return 0.0f;
  if (span < 0.25f) return FootprintAt(f, offset - travel / 2.0f, pixel);
  float abreast = dot(offset, travel) / (span * span);
  if (length(offset - saturate(abreast) * travel) > 1.5f * f.extent) return 0.0f;
  float from = saturate(abreast - f.extent / span);
  share = saturate(abreast + f.extent / span) - from;
  middle = from + share / 2.0f;
  float stride = share / kSweepSteps;
  float sum = 0.0f;
  for (int i = 0; i < kSweepSteps; ++i) sum += FootprintAt(f, offset - (from + stride * (i + 0.5f)) * travel, pixel);
  return sum * stride;
}

float2 PlaceAt(Sprite sprite, float time) {
  return sprite.place + (sprite.path.xy + sprite.path.zw * time) * time;
}

float PieceLight(Group g, Sprite sprite, float2 time, Bokeh bokeh) {
  int2 pixel = g.corner + PixelOf(g.thread);
  LightRays rays;
  rays.travel = PlaceAt(sprite, time.y) - PlaceAt(sprite, time.x);
  Footprint f = FootprintOf(sprite, length(rays.travel));
  if (kRealLens) f = FootprintThroughGlass(sprite, bokeh, length(rays.travel));
  float2 offset = float2(PixelOf(g.thread)) + 0.5f - PlaceAt(sprite, time.x);
  float middle;
  float amount = Sweep(f, rays.travel, offset, float2(pixel) + 0.5f, middle, rays.share);
  if (!(amount > 0.0f)) return 0.0f;
  rays.key = sprite.key;
  rays.slack = LightSlack(sprite.key, sprite.coc, k.coc_per_key);
  rays.lens_per_pixel = f.per_pixel;
  rays.duration = time.y - time.x;
  offset -= middle * rays.travel;
  rays.lens = offset * f.per_pixel;
  rays.shift = 0.0f;
  if (kRealLens && f.is_real) {
    rays.lens = bokeh.pupil_middle + Apply(bokeh.to_lens, Apply(f.real.to_disc, offset));
    rays.shift = offset + bokeh.offset - rays.lens * sprite.coc;
  }
  rays.time = time.x + middle * rays.duration;
  return amount * Visible(rays, pixel);
}

float4 SpriteLight(Group g, Sprite sprite) {
  // Every probe stopped before it.
  if (least_probe >= sprite.key + LightSlack(sprite.key, sprite.coc, k.coc_per_key)) return 0.0f;
  // Enough pieces to stay within a quarter of a pixel of the curve.
  float sag = length(sprite.path.zw) * (k.closes - k.opens) * (k.closes - k.opens);
  int pieces = k.shaped_shutter ? kPathPieces : 1;
  [unroll] for (int fewer = 1; fewer < kPathPieces; fewer *= 2) {
    if (sag > float(fewer * fewer)) pieces = max(pieces, 2 * fewer);
  }
  bool is_coloured = kRealLens && k.axial_colour;
  float4 amount = 0.0f;
  for (int knot = 0; knot < kPathPieces; knot += kPathPieces / pieces) {
    float2 time = float2(knots[int2(knot, 0)], knots[int2(knot + kPathPieces / pieces, 0)]) + sprite.delay;
    Bokeh listed = (Bokeh)0;
    if (kRealLens) listed = BokehAt(PlaceAt(sprite, (time.x + time.y) / 2.0f) + g.corner, sprite.coc);
    for (int channel = is_coloured ? 0 : 1; channel < (is_coloured ? 3 : 2); ++channel) {
      float4 share = 1.0f;
      if (is_coloured) share = float4(int4(0, 1, 2, 1) == channel);
      amount += share * (PieceLight(g, sprite, time, InChannel(listed, channel)) / pieces);
    }
  }
  return sprite.light * amount;
}

// A sprite's light falls within `reach` of the line from middle - stretch to middle + stretch.
struct Streak {
  float2 middle, stretch, reach;
};

Streak StreakOf(Sprite sprite) {
  float2 from = PlaceAt(sprite, k.opens + sprite.delay), to = PlaceAt(sprite, k.closes + sprite.delay);
  float2 bulge = abs(sprite.path.zw) * ((k.closes - k.opens) * (k.closes - k.opens) / 4.0f);
  Streak streak = {(from + to) / 2.0f, (to - from) / 2.0f,
                   FootprintOf(sprite, length(to - from) + 8.0f * length(bulge)).extent + bulge};
  return streak;
}

// Whether it can meet a box. A real lens moves it by too much to say.
bool MayLight(Streak streak, float2 centre, float2 half_size) {
  float2 middle = streak.middle - centre, reach = streak.reach + half_size;
  float aside = abs(middle.x * streak.stretch.y - middle.y * streak.stretch.x);
  return kRealLens || (all(abs(middle) <= reach + abs(streak.stretch)) && aside <= dot(reach, abs(streak.stretch.yx)));
}

static const int MOST_SPRITES = 128;
groupshared Sprite sprites[MOST_SPRITES];
groupshared Streak streaks[MOST_SPRITES];
groupshared uint marks[THREADS / 32];

// The number of marked threads before this one, and of all. Every thread must call it.
int RankOf(int thread, bool mark, out int total) {
  GroupMemoryBarrierWithGroupSync();
  if (thread < THREADS / 32) marks[thread] = 0u;
  GroupMemoryBarrierWithGroupSync();
  if (mark) InterlockedOr(marks[thread / 32], 1u << (thread % 32));
  GroupMemoryBarrierWithGroupSync();
  int rank = int(countbits(marks[thread / 32] & ((1u << (thread % 32)) - 1u)));
  total = 0;
  [unroll] for (int word = 0; word < THREADS / 32; ++word) {
    if (word == thread / 32) rank += total;
    total += int(countbits(marks[word]));
  }
  return rank;
}

// The sum of the sprites that the threads bring, in the order of the threads.
float4 SharedLight(Group g, Sprite mine, bool brought) {
  Streak streak = StreakOf(mine);
  brought = brought && MayLight(streak, float2(GROUP) / 2.0f, float2(GROUP) / 2.0f);
  int total;
  int rank = RankOf(g.thread, brought, total);
  float4 light = 0.0f;
  for (int first = 0; first < total; first += MOST_SPRITES) {
    if (brought && uint(rank - first) < MOST_SPRITES) {
      sprites[rank - first] = mine;
      streaks[rank - first] = streak;
    }
    GroupMemoryBarrierWithGroupSync();
    for (int i = 0; i < min(total - first, MOST_SPRITES); ++i) {
      if (MayLight(streaks[i], float2(PixelOf(g.thread)) + 0.5f, 0.5f)) light += SpriteLight(g, sprites[i]);
    }
    GroupMemoryBarrierWithGroupSync();
  }
  return light;
}

int CellsIn(Listed block) { return BLOCK_PIXELS >> 2 * firstbitlow(block.part); }

// The cells of the listed blocks are counted through, and each thread merges one at a time.
float4 ListedLight(Group g, int count) {
  float4 light = 0.0f;
  int slot = 0, cell = g.thread, cells = 0;
  for (int i = 0; i < count; ++i) cells += CellsIn(list[i]);
  for (int first = 0; first < cells; first += THREADS, cell += THREADS) {
    Sprite mine = (Sprite)0;
    bool lit = false;
    if (first + g.thread < cells) {
      for (; cell >= CellsIn(list[slot]); ++slot) cell -= CellsIn(list[slot]);
      uint along = uint(cell) * list[slot].part;
      lit = MergeSprite(g, list[slot], int2(along % kBlockSide, along / kBlockSide * list[slot].part), mine);
    }
    light += SharedLight(g, mine, lit);
  }
  return light;
}

float4 Highlights(Group g) {
  float4 light = 0.0f;
  int candidates = CandidateCount(g);
  for (int first = 0; first < candidates; first += MOST_LISTED) {
    Block b = (Block)0;
    if (g.thread < min(candidates - first, MOST_LISTED)) b = Candidate(g, first + g.thread);
    bool lit = b.sprite_cell > 0 && Reaches(b, g.corner, GROUP);
    int count;
    int rank = RankOf(g.thread, lit, count);
    Listed block = {Pack(b.source), Pack(b.corner - g.corner), uint(b.sprite_cell), b.delay};
    if (lit) list[rank] = block;
    GroupMemoryBarrierWithGroupSync();
    light += ListedLight(g, count);
  }
  return light;
}

#endif

#include "passes/realtime/highlights.h"

#ifndef LENSREF_PER_TARGET
namespace lensref::realtime {
namespace {

// Over these radii a light becomes a sprite. Below them its disc has no shape to show.
constexpr Float2 kSpriteRamp = {2, 3};
// A light must also be this much brighter for each squared pixel of its radius, or its disc would
// be too faint to see. That keeps the cost of noise and texture from growing with the radius.
constexpr float kFaintestDisc = 0.005f;
// A pixel is the rim of a neighbour that is this many times as bright.
constexpr float kRimContrast = 2.03f;
// The variance of a lone pixel's edge: that of its own pixel, and of the picture's.
constexpr float kLeastVariance = 2 / 12.0f;
// A smoothstep has a variance of its squared width over this.
constexpr float kSmoothstepSpread = 20;
// A light is small if it fits in a ring of this radius, as a share of the width, or in pixels.
constexpr float kRingShare = 0.02f;
constexpr int kLeastRing = 8;

struct Dimming {
  float highlight_contrast;
  int ring;
  LENSREF_CONSTANTS(highlight_contrast, ring)
  LENSREF_LITERALS(TexelLiterals(), kSpriteRamp, kFaintestDisc, kRimContrast)
};

struct Merging {
  DiscShape shape;
  LENSREF_CONSTANTS(shape)
  LENSREF_LITERALS(kSpriteCell, kLeastVariance, kSmoothstepSpread)
};

struct DimIo {
  In colour, cocs;
  Out dimmed;
  Out light_cocs;  // 0 where there is no highlight.
  LENSREF_BINDINGS(colour, cocs, dimmed, light_cocs)
};

struct SpritesIo {
  In colour, dimmed, light_cocs;
  Out lights, shapes;
  LENSREF_BINDINGS(colour, dimmed, light_cocs, lights, shapes)
};

}  // namespace
}  // namespace lensref::realtime
#endif

#include "passes/realtime/texels-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lensref::HWY_NAMESPACE {
namespace {

using namespace realtime;

// The second brightest on a ring around the pixel, so that one other light does not count. It stops
// once that reaches `enough`.
HWY_INLINE Vec Surroundings(const Image& colour, int x, int y, int ring, Vec enough) {
  Vec first = Splat(0), second = Splat(0);
  for (int i = 0; i < 8 && Any(second < enough); ++i) {
    const int steps = i < 4 ? ring : ring * 3 / 4;
    const Vec light =
        Light(LoadTexels(colour, x + kCompass[i][0] * steps, y + kCompass[i][1] * steps));
    second = hn::Max(second, hn::Min(first, light));
    first = hn::Max(first, light);
  }
  return second;
}

// The rim of a filtered light can have the depth of what lies behind it.
Vec CocOfLight(const DimIo& io, int x, int y, Vec light) {
  Vec brightest = light * Splat(kRimContrast), coc = LoadPlane(*io.cocs, 0, x, y);
  for (const auto& [dx, dy] : kCompass) {
    const Vec neighbour = Light(LoadTexels(*io.colour, x + dx, y + dy));
    coc = hn::IfThenElse(neighbour > brightest, LoadPlane(*io.cocs, 0, x + dx, y + dy), coc);
    brightest = hn::Max(brightest, neighbour);
  }
  return coc;
}

void DimRows(const Dimming& k, const DimIo& io, Range rows) {
  for (int y = rows.begin; y < rows.end; ++y) {
    for (int x = 0; x < io.colour->width(); x += kLanes) {
      const PixelColours seen = LoadTexels(*io.colour, x, y);
      const Vec coc = LoadPlane(*io.cocs, 0, x, y), light = Light(seen);
      const Mask blurred = hn::Abs(coc) > Splat(kSpriteRamp.x);
      const Vec contrast = hn::MulAdd(coc * coc, Splat(kFaintestDisc), Splat(k.highlight_contrast));
      const Vec level =
          Surroundings(*io.colour, x, y, k.ring, hn::IfThenElseZero(blurred, light / contrast));
      Vec excess = hn::IfThenElseZero(
          blurred, Saturate(light / hn::MulAdd(level, contrast, Splat(kTiny)) - Splat(1)) *
                       Saturate(Splat(1) - level / (light + Splat(kTiny))));
      Vec its_coc = Splat(0);
      if (Any(excess > Splat(0))) {
        its_coc = CocOfLight(io, x, y, light);
        excess = excess * Ramp(hn::Min(hn::Abs(coc), hn::Abs(its_coc)), kSpriteRamp);
      }
      PixelColours dimmed = ScaleColours(seen, Splat(1) - excess);
      dimmed.a = seen.a;
      StoreTexels(dimmed, *io.dimmed, x, y);
      Store(hn::IfThenElseZero(excess > Splat(0), its_coc), io.light_cocs->Row(0, y) + x);
    }
  }
}

// A sprite has the energy, the centre and the spread of the discs that it stands for. Few cells
// have one, so they are taken one by one.
void Merge(const DiscShape& k, const SpritesIo& io, int cell_x, int cell_y) {
  const int left = cell_x * kSpriteCell, top = cell_y * kSpriteCell;
  float energy[3] = {}, total = 0, squares = 0;
  Float2 places, cocs;
  for (int y = top; y < std::min(top + kSpriteCell, io.colour->height()); ++y) {
    for (int x = left; x < std::min(left + kSpriteCell, io.colour->width()); ++x) {
      const float coc = io.light_cocs->At(0, x, y);
      if (coc == 0) continue;
      float light = 0;
      for (int c = 0; c < 3; ++c) {
        const float excess = io.colour->At(c, x, y) - io.dimmed->At(c, x, y);
        energy[c] += excess;
        light += std::abs(excess);
      }
      const Float2 place = {static_cast<float>(x - left), static_cast<float>(y - top)};
      total += light;
      squares += Dot(place, place) * light;
      places = places + place * light;
      cocs = cocs + Float2{coc, std::abs(coc)} * light;
    }
  }
  if (total <= kTiny) return;
  const Float2 centre = places * (1 / total);
  const float radius = cocs.y / total;
  const float spread = std::max(squares / total - Dot(centre, centre), 0.0f) / 2 + kLeastVariance;
  // The edge is measured in radii of the shape's corners, and its sides are nearer than those.
  const float variance = std::min(spread * kPi / k.aperture_area, radius * radius / 2);
  const float area = k.aperture_area * radius * radius / (k.stretch.x * k.stretch.y);
  const float light[] = {energy[0] / area, energy[1] / area, energy[2] / area,
                         std::sqrt(radius * radius - variance)};
  const float shape[] = {centre.x, centre.y, std::copysign(radius, cocs.x),
                         std::sqrt(kSmoothstepSpread * variance)};
  for (int c = 0; c < 4; ++c) {
    io.lights->At(c, cell_x, cell_y) = light[c];
    io.shapes->At(c, cell_x, cell_y) = shape[c];
  }
}

void SpriteRows(const Merging& k, const SpritesIo& io, Range rows) {
  const int cells = io.lights->width();
  for (int y = rows.begin; y < rows.end; ++y) {
    for (int x = 0; x < cells; x += kLanes) {
      StoreTexels(NoColours(), *io.lights, x, y);
      StoreTexels(NoColours(), *io.shapes, x, y);
    }
    for (int x = 0; x < io.colour->width(); x += kLanes) {
      Vec marks = Splat(0);
      for (int j = 0; j < kSpriteCell; ++j)
        marks = marks + hn::Abs(LoadPlane(*io.light_cocs, 0, x, y * kSpriteCell + j));
      if (!Any(marks > Splat(0))) continue;
      for (int cell = x / kSpriteCell; cell < std::min((x + kLanes) / kSpriteCell, cells); ++cell)
        Merge(k.shape, io, cell, y);
    }
  }
}

}  // namespace
}  // namespace lensref::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lensref {

HWY_EXPORT(DimRows);
HWY_EXPORT(SpriteRows);

realtime::Highlights realtime::AddHighlights(Plan& plan, const DiscShape& shape,
                                             const dof::CocMap& coc, float contrast) {
  constexpr char kShader[] = "realtime/highlights.hlsl";
  const Buffer colour = plan.Input(kColour);
  const Shape cells = colour.shape.Reduced(kSpriteCell);
  const Highlights made = {plan.Create("dimmed", colour.shape), plan.Create("lights", cells),
                           plan.Create("shapes", cells)};
  const Buffer light_cocs = plan.Create("light_cocs", coc.buffer.shape);
  const int ring = std::max(static_cast<int>(kRingShare * plan.info().Size().x), kLeastRing);
  plan.Add({.name = "dim", .shader = kShader}, DimIo{colour, coc.buffer, made.dimmed, light_cocs},
           Dimming{contrast, ring}, HWY_DYNAMIC_DISPATCH(DimRows));
  plan.Add({.name = "sprites", .shader = kShader, .grain = 4},
           SpritesIo{colour, made.dimmed, light_cocs, made.lights, made.shapes}, Merging{shape},
           HWY_DYNAMIC_DISPATCH(SpriteRows));
  return made;
}

}  // namespace lensref
#endif

// dof.realtime. Its last stage draws the slight layer, joins it to the near and the far one, and
// adds the sprites.
#include "graph/pass.h"
#include "passes/common/scratch.h"
#include "passes/realtime/highlights.h"
#include "passes/realtime/split.h"

#ifndef LENSREF_PER_TARGET
namespace lensref::realtime {
namespace {

struct Dof {
  float highlight_contrast = 2;
  dof::RadiusCap cap;

  void Declare(ParamTable& table) {
    table.Number("highlight_contrast", highlight_contrast, {1, 1e6}, "",
                 "A small light is drawn as a sprite once it is this many times as bright as its "
                 "surroundings");
    cap.Declare(table);
  }
};

// A layer is wholly present from a weight of one over this.
constexpr float kPresence = 20;
// A surface belongs to a layer if their CoCs differ by less than this share.
constexpr float kLayerWidth = 0.5f;
// No sprite's soft edge is wider, in pixels. That takes lights in a cell's corners, and three
// blades.
constexpr float kWidestEdge = 8;
// Pixels that a sprite can reach past its radius: its soft edge, and its place in its cell.
constexpr int kSpriteMargin = static_cast<int>(kWidestEdge) / 2 + kSpriteCell;
constexpr int kLayers = 3;

struct Resolution {
  DiscShape shape;
  int blades;  // 0 for a disc.
  // The normal of one blade, and the cosine and sine of the angle to the next.
  Float2 first_blade, next_blade;
  // At an angle a from its normal, a blade's edge lies straight / cos a + curvature from the
  // centre.
  float straight, curvature;
  int sprite_reach;  // Pixels.
  LENSREF_CONSTANTS(shape, blades, first_blade, next_blade, straight, curvature, sprite_reach)
  LENSREF_LITERALS(kSpriteCell, kPresence, kLayerWidth, kWidestEdge)
};

struct ResolveIo {
  Layer<In> slight;
  In pairs;
  Sides<Sums<In>> sums;
  In lights, shapes;
  Out result;
  LENSREF_BINDINGS(slight, pairs, sums, lights, shapes, result)
};

}  // namespace
}  // namespace lensref::realtime
#endif

#include "passes/realtime/discs-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lensref::HWY_NAMESPACE {
namespace {

using namespace realtime;

// A disc from behind the pixel's own surface shows only as far as that surface is see-through.
Sum DrawSlight(const Discs& discs, const ResolveIo& io, int x, int y) {
  const Vec own = LoadPlane(*io.pairs, 3, x, y);
  const DepthOrder order(own);
  Sum front = Sum::Zero(), behind = Sum::Zero();
  discs.ForEachOver(io.slight, x, y, [&](const Sum& texel, Vec coc, Vec gain) HWY_ATTR {
    const Vec hidden = gain * order.Behind(coc, own);
    front = front.Plus(texel, gain - hidden);
    behind = behind.Plus(texel, hidden);
  });
  return Fill(front, behind);
}

class Sprite {
 public:
  Sprite(const Resolution& k, const ResolveIo& io, int cell_x, int cell_y)
      : coc_(Splat(io.shapes->At(2, cell_x, cell_y))),
        order_(coc_),
        k_(k),
        io_(io),
        cell_x_(cell_x),
        cell_y_(cell_y),
        centre_{io.shapes->At(0, cell_x, cell_y), io.shapes->At(1, cell_x, cell_y)},
        edge_(io.shapes->At(3, cell_x, cell_y)),
        reach_(io.lights->At(3, cell_x, cell_y) + edge_ / 2),
        side_(std::copysign(1.0f, hn::GetLane(coc_))) {}

  // `layers` has the CoC and the presence of each, for these rows.
  void Draw(Range rows, const Image& layers) const {
    const Float2 stretch = k_.shape.stretch;
    for (int y = rows.begin; y < rows.end; ++y) {
      const float dy = (static_cast<float>(y - cell_y_ * kSpriteCell) - centre_.y) * stretch.y;
      if (std::abs(dy) >= reach_) continue;
      const int half = static_cast<int>(std::sqrt(reach_ * reach_ - dy * dy) / stretch.x) + 1;
      const int left = cell_x_ * kSpriteCell;
      const int end = std::min(left + kSpriteCell + half, io_.result->width());
      for (int x = std::max(left - half, 0) / kLanes * kLanes; x < end; x += kLanes) {
        const Vec dx = (ToFloat(Columns(x - left)) - Splat(centre_.x)) * Splat(stretch.x);
        const Vec cover =
            CoverAt(x, y, dx * Splat(side_), Splat(dy * side_), layers, y - rows.begin);
        for (int c = 0; c < 3; ++c) {
          float* const pixels = io_.result->Row(c, y) + x;
          Store(hn::MulAdd(cover, Splat(io_.lights->At(c, cell_x_, cell_y_)), Load(pixels)),
                pixels);
        }
      }
    }
  }

 private:
  // The factor by which the aperture must grow to reach a point.
  HWY_INLINE Vec Gauge(Vec x, Vec y, Vec radius) const {
    if (k_.blades == 0) return radius;
    Float2 normal = k_.first_blade;
    const Float2 turn = k_.next_blade;
    Vec along = Splat(kTiny);
    for (int i = 0; i < k_.blades; ++i) {
      along = hn::Max(along, hn::MulAdd(x, Splat(normal.x), y * Splat(normal.y)));
      normal = {normal.x * turn.x - normal.y * turn.y, normal.x * turn.y + normal.y * turn.x};
    }
    return radius / (Splat(k_.straight) * radius / along + Splat(k_.curvature + kTiny));
  }

  // The share of the sprite that a layer hides. The ray from the lens point is followed to the
  // layer's depth, where it may meet a surface.
  Vec HiddenBy(Vec layer, int x, int y, Vec lens_x, Vec lens_y) const {
    const Vec per_width = Splat(1) / hn::Max(Splat(kLayerWidth) * hn::Abs(layer), Splat(1));
    const auto hides = [&](Vec surface) HWY_ATTR {
      return order_.Behind(coc_, surface) *
             Saturate(hn::NegMulAdd(hn::Abs(surface - layer), per_width, Splat(2)));
    };
    const Vec dx = hn::Neg(lens_x * layer), dy = hn::Neg(lens_y * layer);
    const Image& pairs = *io_.pairs;
    const auto at = [&](int i, int j) HWY_ATTR {
      const NearestTaps taps(pairs, Columns(x + i) + FloorToInt(dx),
                             SplatInt(y + j) + FloorToInt(dy));
      return hn::Max(taps.Read(pairs, 1) * hides(taps.Read(pairs, 0)), hides(taps.Read(pairs, 2)));
    };
    const Vec across = dx - hn::Floor(dx);
    return Lerp(Lerp(at(0, 0), at(1, 0), across), Lerp(at(0, 1), at(1, 1), across),
                dy - hn::Floor(dy));
  }

  // (dx, dy) is the way from the centre, turned by 180° before the focus.
  HWY_INLINE Vec CoverAt(int x, int y, Vec dx, Vec dy, const Image& layers, int row) const {
    const Vec radius = Length(dx, dy);
    Vec cover = Saturate((Splat(reach_) - Gauge(dx, dy, radius)) * Splat(1 / edge_));
    cover = cover * cover * hn::NegMulAdd(Splat(2), cover, Splat(3));
    for (int i = 0; i < kLayers; ++i) {
      const Vec layer = Load(layers.Row(2 * i, row) + x);
      const Vec strength = Load(layers.Row(2 * i + 1, row) + x) * order_.Behind(coc_, layer);
      if (!Any(strength * cover > Splat(0))) continue;
      const Vec scale = Splat(1) / hn::Max(radius, hn::Abs(coc_));
      const Vec hidden = HiddenBy(layer, x, y, dx * scale * Splat(1 / k_.shape.stretch.x),
                                  dy * scale * Splat(1 / k_.shape.stretch.y));
      cover = cover * hn::NegMulAdd(strength, hidden, Splat(1));
    }
    return cover;
  }

  Vec coc_;
  DepthOrder order_;
  const Resolution& k_;
  const ResolveIo& io_;
  int cell_x_, cell_y_;
  Float2 centre_;
  float edge_, reach_, side_;
};

void ResolveRows(const Resolution& k, const ResolveIo& io, Range rows) {
  const Discs discs(k.shape, kSlightRadius);
  Image layers = Scratch({io.result->width(), rows.end - rows.begin, 2, kLayers});
  ForEachVectorInBlocks(rows, io.result->width(), [&](int x, int y) HWY_ATTR {
    const Sum near = Magnified(io.sums.near, x, y), slight = DrawSlight(discs, io, x, y);
    const Sum far = Magnified(io.sums.far, x, y);
    int plane = 0;
    for (const Sum* layer : {&near, &slight, &far}) {
      Store(layer->MeanCoc(), layers.Row(plane++, y - rows.begin) + x);
      Store(Saturate(layer->weight * Splat(kPresence)), layers.Row(plane++, y - rows.begin) + x);
    }
    // The far layer is made whole first, since it goes on behind what is nearer.
    const Sum seen =
        Fill(Fill(near, slight), far.Scaled(Splat(1) / hn::Max(far.weight, Splat(1 / kPresence))));
    StoreTexels(ScaleColours(seen.colour, Splat(1) / hn::Max(seen.weight, Splat(kTiny))),
                *io.result, x, y);
  });

  const Image& lights = *io.lights;
  const int end = std::min((rows.end + k.sprite_reach) / kSpriteCell + 1, lights.height());
  for (int y = std::max(rows.begin - k.sprite_reach, 0) / kSpriteCell; y < end; ++y) {
    for (int left = 0; left < lights.width(); left += kLanes) {
      if (!Any(LoadPlane(lights, 3, left, y) > Splat(0))) continue;
      for (int x = left; x < std::min(left + kLanes, lights.width()); ++x) {
        if (lights.At(3, x, y) > 0) Sprite(k, io, x, y).Draw(rows, layers);
      }
    }
  }
}

}  // namespace
}  // namespace lensref::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lensref {

HWY_EXPORT(ResolveRows);

namespace realtime {
namespace {

Resolution ResolutionOf(Aperture aperture, float radius) {
  if (aperture.mask) aperture.blades.reset();
  aperture.mask = nullptr;
  const int blades = aperture.blades.value_or(0);
  const float half_angle = kPi / static_cast<float>(std::max(blades, 1));
  const float first = Radians(aperture.rotation) + half_angle;
  const Float2 stretch = {aperture.squeeze, aperture.flattening};
  return {.shape = {stretch, aperture.Area() * stretch.x * stretch.y},
          .blades = blades,
          .first_blade = {std::sin(first), -std::cos(first)},
          .next_blade = {std::cos(2 * half_angle), std::sin(2 * half_angle)},
          .straight = (1 - aperture.curvature) * std::cos(half_angle),
          .curvature = aperture.curvature,
          .sprite_reach = static_cast<int>(radius) + kSpriteMargin};
}

void PlanDof(const Dof& params, Plan& plan) {
  const std::optional<dof::CocMap> coc = dof::AddCocMap(plan, params.cap);
  if (!coc) return;
  const Resolution k = ResolutionOf(plan.info().PixelAperture(), coc->Radius());
  const Highlights highlights = AddHighlights(plan, k.shape, *coc, params.highlight_contrast);
  const Backdrop backdrop = AddBackdrop(
      plan, highlights.dimmed, coc->buffer,
      {.exposure = 1, .widest_shift = coc->NearRadius(), .least_shift = kFadeFrom * kSlightRadius});
  const Split split = AddSplit(plan, k.shape, highlights.dimmed, coc->buffer, backdrop);
  const Sides<Sums<Buffer>> sums = AddLevels(plan, k.shape, split.sides, coc->Radius());
  const Buffer result = plan.Create("result", highlights.dimmed.shape);
  plan.Add({.name = "resolve", .shader = "realtime/dof.hlsl", .group = {16, 16}},
           ResolveIo{{split.slight.colour, split.slight.discs},
                     split.pairs,
                     Bind<In>(sums),
                     highlights.lights,
                     highlights.shapes,
                     result},
           k, HWY_DYNAMIC_DISPATCH(ResolveRows));
  plan.Output(kColour, result);
}

}  // namespace
}  // namespace realtime

PassType DofRealtimePass() {
  return DefinePass<realtime::Dof, realtime::PlanDof>({
      .name = "dof.realtime",
      .summary = "Our depth of field for games: layers of discs, and highlights as exact sprites",
      .description =
          "Small bright lights are drawn at full resolution as the shape of the aperture, and are "
          "cut by what stands before them. All else is gathered as discs, each at a resolution "
          "that suits its radius. The two surfaces of a filtered edge are blurred apart, and what "
          "near blur uncovers is filled from its surroundings. Only highlights show the blades. A "
          "painted aperture is taken as a disc, and there are no cat's eyes. Two blurred objects "
          "whose radii are alike mix, and do not hide one another. Its export stands alone.",
      .simulates = Simulates::kLens,
      .exercises = {"", "highlight_contrast=1.1,max_radius=0.1"},
  });
}

}  // namespace lensref
#endif

// The mean of a tile's views, and its highlights.
#include "passes/multiview/views.h"

#include "passes/multiview/crowd_colours-inl.h"
#include "passes/multiview/sprites-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lensref::HWY_NAMESPACE {
namespace {

class TileExposure {
 public:
  TileExposure(const ViewModel& k, const ViewIo& io)
      : k_(k),
        io_(io),
        pieces_(k, io),
        list_(k, io),
        depth_(k, io),
        crowd_(k, io),
        sprites_(k, io),
        probes_(k, io) {
    for (int c = 0; c < 4; ++c) colours_[c] = io.colours->Row(c, 0);
  }

  void Expose(int column, int row) {
    x_ = column * kTileWidth;
    y_ = row * kTileHeight;
    FindBlocks(k_, io_, x_, y_, blocks_);
    has_sprites_ = std::ranges::any_of(blocks_, [](const Block& b) { return b.sprite_cell > 0; });
    pieces_.Cut(blocks_);
    depth_.DrawStill(pieces_);

    const int level = static_cast<int>(io_.tiles->At(kViewLevel, column, row));
    const int views = k_.ViewsAt(level);
    if (has_sprites_) probes_.Begin(x_, y_, views);
    std::fill_n(sums_[0][0], sizeof(sums_) / sizeof(float), 0.0f);
    std::ranges::fill(skipped_, 0);
    const int line = k_.real_lens ? row * io_.tiles->width() + column : level;
    views_.resize(views);
    for (int index = 0; index < views; ++index) {
      const auto entry = [&](int plane) { return io_.view_table->At(plane, index, line); };
      views_[index] = {{entry(0), entry(1)},
                       entry(2),
                       entry(3),
                       {entry(4), entry(5)},
                       entry(6),
                       entry(7),
                       index};
    }
    list_.Collect(pieces_.scattered, views_);
    rough_ = list_.IsCrowded();
    packed_ = rough_ && !k_.translucent && crowd_.Begin(blocks_);
    list_.ForEachGroup(views_, [&](std::span<const View> group) HWY_ATTR {
      for (const View& view : group) AddView(view);
    });
    if (packed_) {
      crowd_.End([&](int pixel, const Vec(&colour)[4])
                     HWY_ATTR { Accumulate(pixel, colour, Splat(0), Splat(1)); });
    }
    if (pieces_.still.size() > 0 && SkipsStill()) AddSkippedViews(views);
    if (has_sprites_) {
      probes_.End();
      sprites_.Draw(blocks_, probes_, x_, y_);
    }
    Write(views);
  }

 private:
  static constexpr int kWeight = 4;
  static constexpr float kSkipped = -2;  // In place of a probe's key.

  // Where a view shows only what never moves, it is counted, and all such are added at once.
  bool SkipsStill() const { return !k_.translucent && k_.barrel_per_pixel == 0; }

  HWY_NOINLINE void AddView(const View& view) {
    depth_.Draw(pieces_, list_, view);
    if (packed_) return ResolvePacked(view);
    if (!k_.translucent) {
      Resolve<false>(view, 0);
      return;
    }
    for (int peel = 0; Resolve<true>(view, peel) && peel + 1 < k_.layout.layers; ++peel) {
      depth_.Peel(pieces_, list_, view);
    }
  }

  void AddSkippedViews(int views) {
    depth_.ShowStill();
    for (int pixel = 0; pixel < kTilePixels; pixel += kLanes) {
      const int skipped = skipped_[pixel / kLanes];
      if (skipped == 0) continue;
      const Seen seen = See(pixel % kTileWidth, pixel / kTileWidth, true);
      Accumulate(pixel, seen.colour, hn::IfThenElseZero(seen.keys > Splat(0), Splat(1)),
                 Splat(static_cast<float>(skipped)));
      if (!has_sprites_) continue;
      probes_.NoteFront(pixel, seen.keys, seen.sources);
      for (int view = 0; view < std::min(views, kProbeViews); ++view) {
        if (*probes_.Keys(pixel, view) == kSkipped) Store(seen.keys, probes_.Keys(pixel, view));
      }
    }
  }

  struct Seen {
    Vec keys;
    IntVec sources;
    Vec colour[4];
  };

  HWY_INLINE Seen See(int x, int y, bool mend) const {
    const int index = DepthBuffer::IndexOf(x, y);
    Seen seen{depth_.Keys(index), depth_.Sources(index), {Splat(0), Splat(0), Splat(0), Splat(0)}};
    if (mend) depth_.MendCracks(index, rough_, seen.keys, seen.sources);
    const int first = hn::GetLane(seen.sources);
    if (hn::AllTrue(kI, seen.sources == Columns(first)) && All(seen.keys > Splat(0))) {
      for (int c = 0; c < 4; ++c) seen.colour[c] = Load(colours_[c] + first);
      return seen;
    }
    const Mask found = seen.keys > Splat(0);
    // Scattered surfaces, and edge pixels that come and go, leave no runs to load.
    if (rough_ || k_.coverage_steps > 0) {
      const IntVec sources = hn::IfThenElseZero(hn::RebindMask(kI, found), seen.sources);
      for (int c = 0; c < 4; ++c)
        seen.colour[c] = hn::IfThenElseZero(found, Gather(colours_[c], sources));
      return seen;
    }
    ForEachDistinct(seen.sources - Columns(0), found, [&](int source, Mask same) HWY_ATTR {
      for (int c = 0; c < 4; ++c)
        seen.colour[c] = hn::IfThenElse(same, Load(colours_[c] + source), seen.colour[c]);
    });
    return seen;
  }

  HWY_INLINE void Accumulate(int pixel, const Vec (&colour)[4], Vec opacity, Vec gain) {
    auto& sums = sums_[pixel / kLanes];
    for (int c = 0; c < 4; ++c) Store(hn::MulAdd(colour[c], gain, Load(sums[c])), sums[c]);
    Store(hn::MulAdd(opacity, gain, Load(sums[kWeight])), sums[kWeight]);
  }

  HWY_INLINE Vec GainOf(const View& view, int x, int y) const {
    if (k_.barrel_per_pixel == 0) return Splat(view.weight);
    return BarrelPasses(k_, Splat(view.lens[0]), Splat(view.lens[1]), PixelCentres(x_ + x),
                        Splat(static_cast<float>(y_ + y) + 0.5f)) *
           Splat(view.weight);
  }

  // Adds what the depth buffer holds. Returns whether light from behind it still counts anywhere.
  template <bool kTranslucent>
  bool Resolve(const View view, int peel) {
    const int index = view.index;
    const bool skips = SkipsStill();
    const bool probing = has_sprites_ && index < kProbeViews;
    Mask open = hn::FirstN(kF, 0);
    for (int y = 0; y < kTileHeight; ++y) {
      for (int x = 0; x < kTileWidth; x += kLanes) {
        const int pixel = y * kTileWidth + x;
        if (skips && !depth_.Touched(x, y)) {
          ++skipped_[pixel / kLanes];
          if (probing) Store(Splat(kSkipped), probes_.Keys(pixel, index));
          continue;
        }
        auto [keys, sources, colour] = See(x, y, peel == 0);
        if (peel == 0 && has_sprites_) probes_.NoteFront(pixel, keys, sources);
        const Mask found = keys > Splat(0);
        Vec gain = Splat(1);
        Vec opacity = hn::IfThenElseZero(found, Splat(1));
        float* const probe = probes_.Keys(pixel, probing ? index : 0);
        if constexpr (kTranslucent) {
          opacity = hn::IfThenElse(keys > Splat(2 / kSkyDepth), Saturate(colour[3]), opacity);
          if (peel > 0) gain = Load(passed_ + pixel);
          const Vec passed = hn::IfThenElseZero(found, gain * (Splat(1) - opacity));
          Store(passed, passed_ + pixel);
          open = hn::Or(open, passed > Splat(0));
          // Each probe stops at its own opacity, so that together they see through a pane in part.
          if (probing && peel > 0)
            keys = hn::IfThenElse(gain > Splat(view.opacity), keys, Load(probe));
        }
        if (probing) Store(keys, probe);
        Accumulate(pixel, colour, opacity, gain * GainOf(view, x, y));
      }
    }
    return Any(open);
  }

  // As Resolve, for opaque surfaces whose colours `crowd_` sums.
  void ResolvePacked(const View view) {
    for (int y = 0; y < kTileHeight; ++y) {
      for (int x = 0; x < kTileWidth; x += kLanes) {
        const int pixel = y * kTileWidth + x, index = DepthBuffer::IndexOf(x, y);
        Vec keys = depth_.Keys(index);
        IntVec sources = depth_.Sources(index);
        depth_.MendCracks(index, true, keys, sources);
        if (has_sprites_) probes_.NoteFront(pixel, keys, sources);
        if (has_sprites_ && view.index < kProbeViews) Store(keys, probes_.Keys(pixel, view.index));
        const Vec gain = hn::IfThenElseZero(keys > Splat(0), GainOf(view, x, y));
        float* const weight = sums_[pixel / kLanes][kWeight];
        Store(Load(weight) + gain, weight);
        crowd_.Note(pixel, sources, gain);
      }
    }
    crowd_.EndView();
  }

  // Views that found nothing do not count. A pixel that none found keeps its own colour.
  void Write(int views) {
    Image& result = *io_.result;
    for (int y = 0; y < std::min(kTileHeight, result.height() - y_); ++y) {
      for (int x = 0; x < std::min(kTileWidth, result.width() - x_); x += kLanes) {
        const int pixel = y * kTileWidth + x;
        const auto& sums = sums_[pixel / kLanes];
        const Vec weight = Load(sums[kWeight]);
        const Vec all = Splat(static_cast<float>(views));
        const Vec sprite_gain =
            k_.barrel_per_pixel == 0 ? Splat(1) : all / hn::Max(weight, all * Splat(0.25f));
        for (int c = 0; c < 4; ++c) {
          const Vec own =
              Load(io_.colours->Row(c, y_ + y + k_.layout.apron) + x_ + x + k_.layout.apron);
          Vec colour = hn::IfThenElse(weight > Splat(0), Load(sums[c]) / weight, own);
          if (has_sprites_) colour = hn::MulAdd(sprites_.Light(c, pixel), sprite_gain, colour);
          Store(colour, result.Row(c, y_ + y) + x_ + x);
        }
      }
    }
  }

  const ViewModel& k_;
  const ViewIo& io_;
  const float* colours_[4];
  int x_ = 0, y_ = 0;
  bool has_sprites_ = false;
  bool rough_ = false;
  bool packed_ = false;
  std::vector<Block> blocks_;
  std::vector<View> views_;
  TilePieces pieces_;
  ScatterList list_;
  DepthBuffer depth_;
  CrowdColours crowd_;
  SpriteCanvas sprites_;
  Probes probes_;
  alignas(64) float sums_[kTilePixels / kLanes][5][kLanes];
  alignas(64) float passed_[kTilePixels];
  int skipped_[kTilePixels / kLanes];
};

void ExposeTiles(const ViewModel& k, const ViewIo& io, Range tiles) {
  const auto exposure = std::make_unique<TileExposure>(k, io);
  const int columns = io.tiles->width();
  for (int tile = tiles.begin; tile < tiles.end; ++tile)
    exposure->Expose(tile % columns, tile / columns);
}

}  // namespace
}  // namespace lensref::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lensref {

HWY_EXPORT(ExposeTiles);

Buffer AddViews(Plan& plan, const ViewModel& model, const Surfaces& surfaces,
                const ViewBounds& bounds, const ViewTables& tables, const Shape& picture) {
  const Buffer result = plan.Create("result", picture);
  plan.Add({.name = "views",
            .shader = "multiview/views.hlsl",
            .entry = model.real_lens ? "views_real_lens" : "views",
            .items = bounds.tiles.shape.width * bounds.tiles.shape.height,
            .grain = 4,
            .group = {kTileHeight, kTileHeight},
            .hard_choice = true},
           ViewIo{.colours = surfaces.colour,
                  .geometries = surfaces.geometry,
                  .paths = surfaces.path,
                  .blocks = bounds.blocks,
                  .tiles = bounds.tiles,
                  .view_table = tables.views,
                  .aperture_table = tables.aperture,
                  .knots = tables.knots,
                  .bokeh_table = tables.bokeh,
                  .result = result},
           model, HWY_DYNAMIC_DISPATCH(ExposeTiles));
  return result;
}

}  // namespace lensref
#endif

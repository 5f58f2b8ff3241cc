// Both pictures go through a model of the eye, tile by tile: to opponent colours, through the
// contrast sensitivity filters and the edge and point detectors, and into a uniform colour space.
// All filters are separable, and nothing larger than a tile is ever stored.
#include "metrics/flip.h"

#include <cmath>
#include <numbers>
#include <optional>

#include "metrics/window.h"

#ifndef LENSREF_PER_TARGET
namespace lensref {
namespace {

struct EyeFilters {
  explicit EyeFilters(double pixels_per_degree);

  HalfKernel luminance, red_green;
  // Blue-yellow sensitivity is the sum of two Gaussians.
  HalfKernel wide_blue, narrow_blue;
  float wide_share = 0;
  // The feature detectors: a Gaussian and its first and second derivatives.
  HalfKernel smooth, edge, point;
  int margin = 0;
};

// Scales a detector so that its positive weights sum to 1, and its negative ones to -1.
void Balance(HalfKernel& kernel) {
  float positive = 0, negative = 0;
  for (int x = -kernel.radius(); x <= kernel.radius(); ++x) {
    const float weight = kernel.weights[std::abs(x)] * (kernel.odd && x < 0 ? -1.0f : 1.0f);
    (weight > 0 ? positive : negative) += std::abs(weight);
  }
  for (float& weight : kernel.weights) weight /= weight > 0 ? positive : negative;
}

EyeFilters::EyeFilters(double pixels_per_degree) {
  // The paper gives each sensitivity as a·sqrt(π/b)·exp(-π²x²/b), with x in degrees.
  const auto sigma_of = [&](double b) {
    return std::sqrt(b / 2) / std::numbers::pi * pixels_per_degree;
  };
  constexpr double kWideA = 34.1, kWideB = 0.04, kNarrowA = 13.5, kNarrowB = 0.025;
  const int reach = static_cast<int>(std::ceil(3 * sigma_of(kWideB)));
  const auto sensitivity = [&](double b) {
    // Taps beyond 4.5σ weigh less than 1e-5 together.
    return GaussianKernel(sigma_of(b), std::min(reach, static_cast<int>(4.5 * sigma_of(b)) + 1));
  };
  const auto volume = [&](double a, double b) {
    return a / std::sqrt(b) * std::pow(GaussianSum(sigma_of(b), reach), 2);
  };
  luminance = sensitivity(0.0047);
  red_green = sensitivity(0.0053);
  wide_blue = sensitivity(kWideB);
  narrow_blue = sensitivity(kNarrowB);
  const double wide = volume(kWideA, kWideB);
  wide_share = static_cast<float>(wide / (wide + volume(kNarrowA, kNarrowB)));

  constexpr double kFeatureDegrees = 0.082;
  const double sigma = kFeatureDegrees / 2 * pixels_per_degree;
  smooth = edge = point = GaussianKernel(sigma, static_cast<int>(std::ceil(3 * sigma)));
  edge.odd = true;
  for (int x = 0; x <= smooth.radius(); ++x) {
    edge.weights[x] *= static_cast<float>(x);
    point.weights[x] *= static_cast<float>(x * x / (sigma * sigma) - 1);
  }
  Balance(edge);
  Balance(point);
  margin = std::max(reach, smooth.radius());
}

// The scale of light before the tone curve; none for a picture that is already fit to display.
using Gain = std::optional<float>;

struct FlipTask {
  const RgbView& reference;
  const RgbView& test;
  EyeFilters filters;
  std::vector<Gain> gains;
};

}  // namespace
}  // namespace lensref
#endif

#include "base/logarithm-inl.h"
#include "metrics/window-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lensref::HWY_NAMESPACE {
namespace {

struct Triple {
  Vec a, b, c;
};

HWY_INLINE Vec Mix(const Triple& v, float a, float b, float c) {
  return hn::MulAdd(v.a, Splat(a), hn::MulAdd(v.b, Splat(b), v.c * Splat(c)));
}

// XYZ is taken relative to the D65 white, so that white is (1, 1, 1).
HWY_INLINE Triple XyzFromRgb(const Triple& rgb) {
  return {Mix(rgb, 0.43389549f, 0.37624238f, 0.18986213f),
          Mix(rgb, 0.21263682f, 0.71518298f, 0.07218020f),
          Mix(rgb, 0.01775243f, 0.10946558f, 0.87278199f)};
}

HWY_INLINE Triple RgbFromXyz(const Triple& xyz) {
  return {Mix(xyz, 3.08034203f, -1.53739893f, -0.54294310f),
          Mix(xyz, -0.92117847f, 1.87593007f, 0.04524840f),
          Mix(xyz, 0.05288130f, -0.20401120f, 1.15112987f)};
}

// For a positive value. A guess of 1/cbrt from the exponent's bits, refined without division.
HWY_INLINE Vec CubeRoot(Vec value) {
  const Vec third = Splat(1.0f / 3);
  const IntVec bits = hn::ConvertTo(kI, ToFloat(hn::BitCast(kI, value)) * third);
  Vec inverse = hn::BitCast(kF, SplatInt(0x54a21d2a) - bits);
  for (int step = 0; step < 3; ++step) {
    inverse *= hn::NegMulAdd(value * third * inverse, inverse * inverse, Splat(4.0f / 3));
  }
  return value * inverse * inverse;
}

HWY_INLINE Vec LabCurve(Vec value) {
  constexpr float kKnee = 6.0f / 29;
  const Vec toe = hn::MulAdd(value, Splat(1 / (3 * kKnee * kKnee)), Splat(4.0f / 29));
  const Vec knee = Splat(kKnee * kKnee * kKnee);
  return hn::IfThenElse(value > knee, CubeRoot(hn::Max(value, knee)), toe);
}

// CIELAB, with chroma fading in the dark (the Hunt effect).
HWY_INLINE Triple HuntLab(const Triple& rgb) {
  const Triple xyz = XyzFromRgb(rgb);
  const Vec y = LabCurve(xyz.b);
  const Vec lightness = hn::MulSub(y, Splat(116), Splat(16));
  return {lightness, lightness * Splat(5) * (LabCurve(xyz.a) - y),
          lightness * Splat(2) * (y - LabCurve(xyz.c))};
}

HWY_INLINE Vec PowOfZeroOrMore(Vec base, Vec exponent) {
  const Vec least = Splat(1e-20f);
  return hn::IfThenElseZero(base > least, Exp2(exponent * Log2(hn::Max(base, least))));
}

// The HyAB distance, compressed.
HWY_INLINE Vec ColourDistance(const Triple& p, const Triple& q) {
  return PowOfZeroOrMore(hn::Abs(p.a - q.a) + Length(p.b - q.b, p.c - q.c), Splat(0.7f));
}

HWY_INLINE Vec Display(Vec light, const Gain& gain) {
  if (!gain) return hn::Min(light, Splat(1));
  using Curve = FlipToneCurve;
  const Vec x = hn::Min(light * Splat(*gain), Splat(1e4f));
  const Vec below =
      hn::MulAdd(x, hn::MulAdd(x, Splat(Curve::kC), Splat(Curve::kD)), Splat(Curve::kE));
  return hn::Min(x * hn::MulAdd(x, Splat(Curve::kA), Splat(Curve::kB)) / below, Splat(1));
}

struct Percept {
  Triple lab;
  Vec edge, point;
};

// One picture as the eye sees it, a tile and then a row at a time.
class Eye {
 public:
  Eye(const RgbView& picture, const EyeFilters& filters)
      : picture_(picture),
        filters_(filters),
        opponent_(TileScratch(3, filters.margin, kTileHeight + 2 * filters.margin)),
        column_sums_(TileScratch(1, filters.margin, 1)),
        filtered_(TileScratch(1, 0, kResponseCount)) {}

  void LookAt(const Rect& tile, const Gain& gain) {
    const int margin = filters_.margin;
    width_ = tile.width;
    for (int y = 0; y < tile.height + 2 * margin; ++y) {
      for (int x = 0; x < tile.width + 2 * margin; x += kLanes) {
        const auto shown = [&](int c) HWY_ATTR {
          return Display(LoadLight(picture_[c], tile.x - margin + x, tile.y - margin + y), gain);
        };
        const Triple xyz = XyzFromRgb({shown(0), shown(1), shown(2)});
        Store(xyz.b, opponent_.Row(0, y) + x);
        Store(xyz.a - xyz.b, opponent_.Row(1, y) + x);
        Store(xyz.b - xyz.c, opponent_.Row(2, y) + x);
      }
    }
  }

  void FilterRow(int y) {
    const EyeFilters& f = filters_;
    Separable(0, y, f.luminance, {{&f.luminance, kLuminance}});
    Separable(1, y, f.red_green, {{&f.red_green, kRedGreen}});
    Separable(2, y, f.wide_blue, {{&f.wide_blue, kWideBlue}});
    Separable(2, y, f.narrow_blue, {{&f.narrow_blue, kNarrowBlue}});
    Separable(0, y, f.smooth, {{&f.edge, kEdgeX}, {&f.point, kPointX}});
    Separable(0, y, f.edge, {{&f.smooth, kEdgeY}});
    Separable(0, y, f.point, {{&f.smooth, kPointY}});
  }

  HWY_INLINE Percept At(int x) const {
    const auto get = [&](Response response)
                         HWY_ATTR { return Load(filtered_.Row(0, response) + x); };
    const Vec y = get(kLuminance);
    const Vec blue_yellow = Lerp(get(kNarrowBlue), get(kWideBlue), Splat(filters_.wide_share));
    const Triple rgb = RgbFromXyz({y + get(kRedGreen), y, y - blue_yellow});
    return {HuntLab({Saturate(rgb.a), Saturate(rgb.b), Saturate(rgb.c)}),
            Length(get(kEdgeX), get(kEdgeY)), Length(get(kPointX), get(kPointY))};
  }

 private:
  enum Response {
    kLuminance,
    kRedGreen,
    kWideBlue,
    kNarrowBlue,
    kEdgeX,
    kEdgeY,
    kPointX,
    kPointY,
    kResponseCount
  };
  using Across = std::pair<const HalfKernel*, Response>;

  HWY_NOINLINE void Separable(int plane, int y, const HalfKernel& down,
                              std::initializer_list<Across> across) {
    const int margin = filters_.margin;
    float* sums = column_sums_.Row(0, 0);
    Filter(down, opponent_.Row(plane, y + margin), opponent_.stride(), width_ + 2 * margin, sums);
    for (const auto& [kernel, response] : across) {
      Filter(*kernel, sums + margin, 1, width_, filtered_.Row(0, response));
    }
  }

  const RgbView& picture_;
  const EyeFilters& filters_;
  Image opponent_, column_sums_, filtered_;
  int width_ = 0;
};

// `farthest` is the distance from green to blue, the largest that there is.
HWY_INLINE Vec PerceivedError(const Percept& p, const Percept& q, Vec farthest) {
  // The lowest 40% of distances take 95% of the range.
  constexpr float kKneeIn = 0.4f, kKneeOut = 0.95f;
  const Vec distance = ColourDistance(p.lab, q.lab) / farthest;
  const Vec colour = hn::Min(distance * Splat(kKneeOut / kKneeIn),
                             hn::MulAdd(distance - Splat(kKneeIn),
                                        Splat((1 - kKneeOut) / (1 - kKneeIn)), Splat(kKneeOut)));
  const Vec change = hn::Max(hn::Abs(p.edge - q.edge), hn::Abs(p.point - q.point));
  const Vec feature = hn::Sqrt(change * Splat(1 / std::numbers::sqrt2_v<float>));
  return hn::Min(PowOfZeroOrMore(colour, Splat(1) - feature), Splat(1));
}

// Starts a tile's errors at 0, and at 1 where a picture is not finite.
void MarkNonFinite(const FlipTask& task, const Rect& tile, Image& errors) {
  for (int y = tile.y; y < tile.y + tile.height; ++y) {
    for (int x = tile.x; x < tile.x + tile.width; x += kLanes) {
      Mask finite = hn::FirstN(kF, kLanes);
      for (int c = 0; c < 3; ++c) {
        finite = hn::And(finite, hn::And(hn::IsFinite(Load(task.reference[c].Row(y) + x)),
                                         hn::IsFinite(Load(task.test[c].Row(y) + x))));
      }
      Store(hn::IfThenZeroElse(finite, Splat(1)), errors.Row(0, y) + x);
    }
  }
}

}  // namespace

void FlipTiles(const FlipTask& task, const std::vector<Rect>& tiles, Image& errors) {
  const Vec zero = hn::Zero(kF), one = Splat(1);
  const Vec farthest = ColourDistance(HuntLab({zero, one, zero}), HuntLab({zero, zero, one}));
  Eye reference(task.reference, task.filters);
  Eye test(task.test, task.filters);
  for (const Rect& tile : tiles) {
    MarkNonFinite(task, tile, errors);
    for (const Gain& gain : task.gains) {
      reference.LookAt(tile, gain);
      test.LookAt(tile, gain);
      for (int y = 0; y < tile.height; ++y) {
        reference.FilterRow(y);
        test.FilterRow(y);
        float* worst = errors.Row(0, tile.y + y) + tile.x;
        for (int x = 0; x < tile.width; x += kLanes) {
          const Vec error = PerceivedError(reference.At(x), test.At(x), farthest);
          Store(hn::Max(error, Load(worst + x)), worst + x);
        }
      }
    }
  }
}

}  // namespace lensref::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lensref {

HWY_EXPORT(FlipTiles);

Image FlipMap(const RgbView& reference, const RgbView& test, const FlipOptions& options) {
  FlipTask task{reference, test, EyeFilters(options.pixels_per_degree), {}};
  if (options.hdr) {
    for (const float stops : FlipExposures(reference, test))
      task.gains.emplace_back(std::exp2(stops));
  } else {
    task.gains.emplace_back();
  }
  Image errors({reference[0].width(), reference[0].height()});
  ForEachTileRow(errors.width(), errors.height(), [&](const std::vector<Rect>& tiles) {
    HWY_DYNAMIC_DISPATCH(FlipTiles)(task, tiles, errors);
  });
  return errors;
}

}  // namespace lensref
#endif

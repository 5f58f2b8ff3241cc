// lens.grain. Value noise on a lattice that is a pure function of seed, frame and place. It scales
// colour by a factor that is symmetric about 1, so the mean is kept and black stays black.
#include "graph/pass.h"

#ifndef LENSREF_PER_TARGET
namespace lensref {
namespace {

struct Grain {
  float amount = 0.12f;
  float size = 0.0008f;
  float colour = 0.3f;
  int seed = 0;

  void Declare(ParamTable& table) {
    table.Number("amount", amount, {0, 1}, "",
                 "Standard deviation of the gain, where a grain covers a pixel or more");
    table.Number("size", size, {0.0001, 0.05}, "widths",
                 "Of one grain; grains smaller than a pixel average out");
    table.Number("colour", colour, {0, 1}, "", "0 is the same in every channel; 1 is independent");
    table.Integer("seed", seed, {0, 1e9}, "",
                  "Chooses the pattern, together with the frame number");
  }
};

struct GrainField {
  Float2 origin;  // The picture's corner, in pixels.
  float cells_per_pixel;
  // What each channel takes from its own noise, and from the sum of all three.
  float own, common;
  uint32_t key;
  LENSREF_CONSTANTS(origin, cells_per_pixel, own, common, key)
};

// Odd constants that spread the lattice's columns and rows over all 32 bits.
constexpr uint32_t kColumnStep = 0x9E3779B1;
constexpr uint32_t kRowStep = 0x85EBCA77;

}  // namespace
}  // namespace lensref
#endif

#include "passes/common/pixel_colours-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lensref::HWY_NAMESPACE {
namespace {

// Chris Wellons's lowbias32.
HWY_INLINE UintVec Scramble(UintVec x) {
  x = hn::Xor(x, hn::ShiftRight<16>(x)) * hn::Set(kU, 0x7FEB352Du);
  x = hn::Xor(x, hn::ShiftRight<15>(x)) * hn::Set(kU, 0x846CA68Bu);
  return hn::Xor(x, hn::ShiftRight<16>(x));
}

// Ten bits of a hash for each channel, about a mean of 0.
HWY_INLINE Vec NoiseOf(UintVec hash, int channel) {
  const UintVec bits = hn::And(hn::ShiftRightSame(hash, 10 * channel), hn::Set(kU, 1023u));
  return ToFloat(hn::BitCast(kI, bits)) - Splat(511.5f);
}

// The two lattice points around a place, with weights that keep the variance the same between them.
struct Between {
  HWY_INLINE Between(Vec place, uint32_t step)
      : first(hn::BitCast(kU, FloorToInt(place)) * hn::Set(kU, step)),
        second(first + hn::Set(kU, step)) {
    const Vec share = place - hn::Floor(place);
    const Vec gain = Splat(1) / Length(share, Splat(1) - share);
    first_weight = (Splat(1) - share) * gain;
    second_weight = share * gain;
  }

  UintVec first, second;
  Vec first_weight, second_weight;
};

void GrainRows(const GrainField& k, const StageIo& io, Range rows) {
  for (int y = rows.begin; y < rows.end; ++y) {
    const ColourRow colour(io.In(0), y);
    const ResultRow result(io.Out(0), y);
    const Between down(Splat((static_cast<float>(y) - k.origin.y) * k.cells_per_pixel), kRowStep);
    const UintVec upper = Scramble(hn::Xor(down.first, hn::Set(kU, k.key)));
    const UintVec lower = Scramble(hn::Xor(down.second, hn::Set(kU, k.key)));
    for (int x = 0; x < io.Out(0).width(); x += kLanes) {
      const Between across((ToFloat(Columns(x)) - Splat(k.origin.x)) * Splat(k.cells_per_pixel),
                           kColumnStep);
      const UintVec hashes[] = {
          Scramble(hn::Xor(upper, across.first)), Scramble(hn::Xor(upper, across.second)),
          Scramble(hn::Xor(lower, across.first)), Scramble(hn::Xor(lower, across.second))};
      const auto noise = [&](int c) HWY_ATTR {
        const Vec top = hn::MulAdd(NoiseOf(hashes[0], c), across.first_weight,
                                   NoiseOf(hashes[1], c) * across.second_weight);
        const Vec bottom = hn::MulAdd(NoiseOf(hashes[2], c), across.first_weight,
                                      NoiseOf(hashes[3], c) * across.second_weight);
        return hn::MulAdd(top, down.first_weight, bottom * down.second_weight);
      };
      const Vec red = noise(0), green = noise(1), blue = noise(2);
      const Vec common = hn::MulAdd(red + green + blue, Splat(k.common), Splat(1));
      const auto gain = [&](Vec own) HWY_ATTR {
        return hn::Clamp(hn::MulAdd(own, Splat(k.own), common), Splat(0), Splat(2));
      };
      const PixelColours seen = colour.At(x);
      result.Put(x, {seen.r * gain(red), seen.g * gain(green), seen.b * gain(blue), seen.a});
    }
  }
}

}  // namespace
}  // namespace lensref::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lensref {
namespace {

HWY_EXPORT(GrainRows);

void PlanGrain(const Grain& params, Plan& plan) {
  if (params.amount == 0) return;
  const FrameInfo& info = plan.info();
  const float pixels = params.size * info.Size().x;
  // A pixel that holds n × n grains varies n times less. Ten uniform bits vary by 1024 / √12.
  const float deviation = params.amount * std::min(pixels, 1.0f) * std::sqrt(12.0f) / 1024;
  // With these shares each channel has a variance of 1: own² + 2·own·common + 3·common².
  const float own = params.colour;
  const float common = (std::sqrt(3 - 2 * own * own) - own) / 3;
  const uint32_t key = static_cast<uint32_t>(params.seed) * 0xC2B2AE3Du +
                       static_cast<uint32_t>(info.number) * 0x27D4EB2Fu;

  const Buffer colour = plan.Input(kColour);
  const Buffer result = plan.Create("result", colour.shape);
  plan.Add({.name = "grain", .shader = "lens/grain.hlsl", .reads = {colour}, .writes = {result}},
           GrainField{info.Centre() - info.Size() * 0.5f, 1 / std::max(pixels, 1.0f),
                      own * deviation, common * deviation, key},
           HWY_DYNAMIC_DISPATCH(GrainRows));
  plan.Output(kColour, result);
}

}  // namespace

PassType GrainPass() {
  return DefinePass<Grain, PlanGrain>({
      .name = "lens.grain",
      .summary = "Film grain, new in every frame",
      .description =
          "Smooth noise from an integer hash of seed, frame number and place, so every backend and "
          "every shard of a sequence makes the same pattern. It multiplies colour and keeps the "
          "mean. It does not depend on brightness as a real emulsion's does, and black has none.",
      .exercises = {"size=0.03", "amount=0.6,colour=1,seed=7"},
  });
}

}  // namespace lensref
#endif

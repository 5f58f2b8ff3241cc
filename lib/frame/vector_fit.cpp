#include "frame/vector_fit.h"

#include <algorithm>
#include <cmath>

#include "base/parallel.h"

namespace lensref {
namespace {

constexpr int kMostSamples = 40'000;

struct Sample {
  int x, y;
  Float2 stored;
};

float Squash(float value) { return value > 0 ? 1 - 1 / (1 + value) : 0; }

float Bilinear(const Image& image, int plane, Float2 at) {
  const float x = std::clamp(at.x, 0.0f, static_cast<float>(image.width() - 1));
  const float y = std::clamp(at.y, 0.0f, static_cast<float>(image.height() - 1));
  const int left = static_cast<int>(x);
  const int top = static_cast<int>(y);
  const auto row = [&](int v) {
    return std::lerp(Squash(image.At(plane, left, v)),
                     Squash(image.At(plane, std::min(left + 1, image.width() - 1), v)),
                     x - static_cast<float>(left));
  };
  return std::lerp(row(top), row(std::min(top + 1, image.height() - 1)),
                   y - static_cast<float>(top));
}

// Formats without a sign store no motion as 0.5, and so have nothing near 0.
float BiasOf(const Image& vectors) {
  for (int y = 0; y < vectors.height(); ++y) {
    for (int x = 0; x < vectors.width(); ++x) {
      if (std::abs(vectors.At(0, x, y) - 0.5f) > 0.25f) return 0;
      if (std::abs(vectors.At(1, x, y) - 0.5f) > 0.25f) return 0;
    }
  }
  return 0.5f;
}

std::vector<Sample> MovingSamples(const Image& vectors, float bias) {
  std::vector<Sample> samples;
  // Thins what it has whenever that is too much, so that a small mover keeps all its pixels.
  int64_t seen = 0;
  int64_t every = 1;
  for (int y = 0; y < vectors.height(); ++y) {
    for (int x = 0; x < vectors.width(); ++x) {
      const Float2 stored = {vectors.At(0, x, y) - bias, vectors.At(1, x, y) - bias};
      if (stored == Float2() || !(Length(stored) < 1e9f) || seen++ % every != 0) continue;
      samples.push_back({x, y, stored});
      if (samples.size() < 2 * kMostSamples) continue;
      for (size_t i = 0; i < kMostSamples; ++i) samples[i] = samples[2 * i];
      samples.resize(kMostSamples);
      every *= 2;
    }
  }
  return samples;
}

double WarpError(const Image& own, const Image& other, const std::vector<Sample>& samples,
                 Float2 to_pixels) {
  double sum = 0;
  for (const auto& [x, y, stored] : samples) {
    const Float2 at = {static_cast<float>(x) + stored.x * to_pixels.x,
                       static_cast<float>(y) + stored.y * to_pixels.y};
    for (int c = 0; c < 3; ++c) sum += std::abs(Squash(own.At(c, x, y)) - Bilinear(other, c, at));
  }
  return sum / (3.0 * static_cast<double>(samples.size()));
}

std::vector<VectorTrial> AllTrials(float bias) {
  using enum VectorUnit;
  constexpr std::pair<VectorUnit, float> kSizes[] = {
      {kPixels, 1}, {kUv, 1}, {kNdc, 1}, {kPixels, 2}, {kPixels, 0.5f}, {kUv, 2}, {kNdc, 0.5f}};
  std::vector<VectorTrial> trials;
  for (const auto& [unit, scale] : kSizes) {
    for (const auto direction : {VectorDirection::kFromCurrent, VectorDirection::kToCurrent}) {
      for (const auto y : {YAxis::kDown, YAxis::kUp}) {
        trials.push_back({{unit, direction, y, scale, bias}});
      }
    }
  }
  return trials;
}

}  // namespace

Float2 VectorConvention::ToUv(Float2 picture_size) const {
  const Float2 per_uv = StoredPerUv(unit, direction, y, picture_size);
  return {scale / per_uv.x, scale / per_uv.y};
}

std::vector<VectorTrial> VectorFit::Ties() const {
  std::vector<VectorTrial> ties = trials;
  std::erase_if(ties, [&](const VectorTrial& trial) {
    return trial.error > trials[0].error + 0.02 * still_error;
  });
  return ties;
}

VectorFit FitVectors(const Image& own, const Image& other, const Image& vectors) {
  const float bias = BiasOf(vectors);
  const std::vector<Sample> samples = MovingSamples(vectors, bias);
  if (samples.empty()) return {};
  VectorFit fit{AllTrials(bias), WarpError(own, other, samples, {}), std::ssize(samples)};
  const Float2 size = {static_cast<float>(own.width()), static_cast<float>(own.height())};
  ParallelFor(static_cast<int>(fit.trials.size()), 1, [&](Range one) {
    VectorTrial& trial = fit.trials[one.begin];
    const Float2 uv = trial.convention.ToUv(size);
    trial.error = WarpError(own, other, samples, {uv.x * size.x, uv.y * size.y});
  });
  std::ranges::stable_sort(fit.trials, {}, &VectorTrial::error);
  return fit;
}

std::string PresetKeys(const VectorConvention& convention, bool to_next) {
  Preset preset{.vectors = convention.unit,
                .direction = convention.direction,
                .next_direction = convention.direction,
                .y = convention.y};
  const ParamTable table = TableOf(preset);
  const auto key = [&](std::string_view name) {
    return fmt::format("{}={}", name,
                       ToText(std::ranges::find(table.params(), name, &Param::name)->get()));
  };
  std::string keys = fmt::format("{},{},{}", key("vectors"),
                                 key(to_next ? "next_direction" : "direction"), key("y"));
  if (convention.scale != 1) keys += fmt::format(",vector_scale={}", convention.scale);
  if (convention.bias != 0) keys += fmt::format(",vector_bias={}", convention.bias);
  return keys;
}

}  // namespace lensref

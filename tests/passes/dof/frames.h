// Small frames whose right result is known. The lens is that of PaintFrame.
#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <string>

#include "tests/passes/run_pass.h"

namespace lensref::test {

inline constexpr double kCocAt1m = 17.094;  // In front; also the radius of the sky.
inline constexpr Float4 kBlack = {0, 0, 0, 1};
inline constexpr Float4 kRed = {1, 0, 0, 1};
inline constexpr Float4 kBlue = {0, 0, 1, 1};

inline float DepthOfCoc(double coc) { return static_cast<float>(2 / (1 - coc / kCocAt1m)); }

// One white pixel in the middle of a black wall.
inline Frame PointFrame(int side, float depth, float energy = 1) {
  return PaintFrame(side, side, [=](int x, int y) {
    return Surface{x == side / 2 && y == side / 2 ? Float4{energy, energy, energy, 1} : kBlack,
                   depth};
  });
}

// Red at 1 m left of column 64, and blue in focus from there on.
inline Frame NearEdgeFrame() {
  return PaintFrame(128, 24,
                    [](int x, int) { return x < 64 ? Surface{kRed, 1} : Surface{kBlue, 2}; });
}

// The same, with (100, 0, 0) in focus and blue at 4 m.
inline Frame SharpCardFrame() {
  return PaintFrame(
      128, 24, [](int x, int) { return x < 64 ? Surface{{100, 0, 0, 1}, 2} : Surface{kBlue, 4}; });
}

// The share of a disc that lies more than `distance` to one side of its centre.
inline double DiscBeyond(double distance, double radius) {
  const double t = std::clamp(distance / radius, -1.0, 1.0);
  return (std::acos(t) - t * std::sqrt(1 - t * t)) / std::numbers::pi;
}

// Red at `distance` from PointFrame's point, `degrees` clockwise from up, interpolated.
inline double AtPolar(const Image& image, double distance, double degrees) {
  const int middle = image.width() / 2;
  const double x = middle + distance * std::sin(degrees * std::numbers::pi / 180);
  const double y = middle - distance * std::cos(degrees * std::numbers::pi / 180);
  const auto row = [&](int j) {
    const int i = static_cast<int>(x);
    return std::lerp(double{image.At(0, i, j)}, double{image.At(0, i + 1, j)}, x - i);
  };
  return std::lerp(row(static_cast<int>(y)), row(static_cast<int>(y) + 1), y - std::floor(y));
}

// How far a point's bokeh reaches in one direction: where it falls to half of `height`.
inline double Outline(const Image& image, double degrees, double height) {
  double distance = image.width() / 2.0 - 2;
  while (distance > 0 && AtPolar(image, distance, degrees) < height / 2) distance -= 0.02;
  return distance;
}

// The largest relative departure from `height` within `distance` of the point.
inline double Ripple(const Image& image, double distance, double height) {
  double worst = 0;
  for (int step = 0; step <= static_cast<int>(distance); ++step) {
    for (int degrees = 0; degrees < 360; degrees += 5) {
      worst = std::max(worst, std::abs(AtPolar(image, step, degrees) / height - 1));
    }
  }
  return worst;
}

inline double DiscHeight(double radius) { return 1 / (std::numbers::pi * radius * radius); }

// Of red, away from the border.
inline double RmsDifference(const Image& a, const Image& b, int margin) {
  double sum = 0;
  for (int y = margin; y < a.height() - margin; ++y) {
    for (int x = margin; x < a.width() - margin; ++x)
      sum += std::pow(a.At(0, x, y) - b.At(0, x, y), 2);
  }
  return std::sqrt(sum / (a.width() - 2 * margin) / (a.height() - 2 * margin));
}

}  // namespace lensref::test

// What two pictures are held to, and what was found. Part of the public API.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace lensref {

class ParamTable;

// A 0.7 m wide 4K monitor seen from 0.7 m.
inline constexpr float kDefaultPixelsPerDegree = 67.020643f;

// How FLIP and SSIM take light: kAuto is LDR when both pictures come from 8- or 16-bit files.
enum class DynamicRange { kAuto, kLdr, kHdr };

// By default every value of every channel must be within absolute + relative · |reference|.
// Whatever is set, a NaN, infinite colour, a missing channel or another size fails.
struct Tolerance {
  float absolute = 1e-4f;
  float relative = 1e-3f;
  // The share of pixels, from 0 to 1, that may break that rule.
  std::optional<float> max_differing;

  // Any of these judges colour and alpha in place of the rule. Depth and vectors stay under it.
  std::optional<float> max_flip;
  std::optional<float> max_rmse;
  std::optional<float> max_rmse_tonemapped;
  std::optional<float> min_ssim;
  bool noise = false;  // Colour may differ by as much as the stored variance explains.

  std::string channels;  // Such as "R,G,B" or "*,-velocity.*". Empty: all.
  std::string mask;      // A picture file, white where pixels count.

  DynamicRange range = DynamicRange::kAuto;
  float pixels_per_degree = kDefaultPixelsPerDegree;

  void Declare(ParamTable& table);
  // All but `noise`, which on a command line takes no value.
  void DeclareValues(ParamTable& table);
};

// Measured over the values that are finite on both sides.
struct DiffFigures {
  double max_abs = 0;          // Over all channels.
  int64_t non_finite = 0;      // Values that are NaN, or infinite colour, on either side.
  double differing_share = 0;  // Of pixels, by the per-value rule.

  // Over R, G and B; over all channels where there is no colour.
  double rmse = 0;
  double rmse_tonemapped = 0;
  double psnr = 0;
  double energy_ratio = 1;
  std::optional<double> flip;
  std::optional<double> ssim;
  // Of a noise-aware verdict: the share of the total energy whose loss noise could hide.
  std::optional<double> noise_sensitivity;
};

struct ChannelFigures {
  std::string name;
  double max_abs = 0;
  double rmse = 0;
  int64_t differing = 0;
};

struct Verdict {
  // What failed, where and by how much; a sentence each.
  std::vector<std::string> failures;
  // Absent when there was nothing to measure, as when the sizes differ.
  std::optional<DiffFigures> figures;
  std::vector<ChannelFigures> channels;

  // Pictures that were never measured do not pass.
  bool Passed() const { return failures.empty() && figures.has_value(); }
};

}  // namespace lensref

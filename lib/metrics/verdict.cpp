#include "metrics/verdict.h"

#include "base/params.h"

namespace lensref {

void Tolerance::Declare(ParamTable& table) {
  DeclareValues(table);
  table.Flag("noise", noise, "Allow the differences that the stored variance explains");
}

void Tolerance::DeclareValues(ParamTable& table) {
  constexpr Limits kAnySize = {0, 1e38};
  table.Number("absolute", absolute, kAnySize, "", "Any value may be off by this much");
  table.Number("relative", relative, {0, 1}, "",
               "Any value may also be off by this share of the reference");
  table.Number("max_differing", max_differing, {0, 1}, "",
               "The share of pixels that may be off by more");
  table.Number("max_flip", max_flip, {0, 1}, "", "Judge colour by its mean FLIP");
  table.Number("max_rmse", max_rmse, kAnySize, "", "Judge colour by its RMSE");
  table.Number("max_rmse_tonemapped", max_rmse_tonemapped, {0, 1}, "",
               "Judge colour by its RMSE after x / (1 + x)");
  table.Number("min_ssim", min_ssim, {0, 1}, "", "Judge colour by its mean SSIM");
  table.Text("channels", channels, "Judge only these, such as R,G,B or *,-velocity.*");
  table.File("mask", mask, "Judge only the pixels where this picture is white");
  table.Choice("range", range, {"auto", "ldr", "hdr"}, "How FLIP and SSIM take the pictures");
  table.Number("pixels_per_degree", pixels_per_degree, {10, 500}, "",
               "The viewer's distance, for FLIP");
}

}  // namespace lensref

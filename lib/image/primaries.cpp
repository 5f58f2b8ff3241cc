#include "image/primaries.h"

#include <ImfChromaticities.h>

#include <algorithm>

#include "base/error.h"

namespace lensref {
namespace {

bool Close(Imath::V2f a, Imath::V2f b) { return a.equalWithAbsError(b, 5e-4f); }

// Imath multiplies row vectors, so its matrices are the transposes of those in print.
Imath::M44f Adaptation(Imath::V2f from, Imath::V2f to) {
  const Imath::M44f cones(0.8951f, -0.7502f, 0.0389f, 0, 0.2664f, 1.7135f, -0.0685f, 0, -0.1614f,
                          0.0367f, 1.0296f, 0, 0, 0, 0, 1);
  const auto response = [&](Imath::V2f white) {
    return Imath::V3f(white.x, white.y, 1 - white.x - white.y) / white.y * cones;
  };
  return cones * Imath::M44f().setScale(response(to) / response(from)) * cones.inverse();
}

Imath::M44f Conversion(const Imf::Chromaticities& from, const Imf::Chromaticities& to) {
  // OpenEXR marks CIE XYZ with these corners. Such values are absolute, and have no white to adapt.
  const bool xyz = Close(from.red, {1, 0}) && Close(from.green, {0, 1});
  try {
    return Imf::RGBtoXYZ(from, 1) * (xyz ? Imath::M44f() : Adaptation(from.white, to.white)) *
           Imf::XYZtoRGB(to, 1);
  } catch (const std::exception& error) {
    Fail("the file's chromaticities are not usable: {}", error.what());
  }
}

}  // namespace

std::optional<std::array<Float3, 3>> MatrixToRec709(const ImageFile& file) {
  const auto found = file.attributes.find("chromaticities");
  if (found == file.attributes.end()) return std::nullopt;
  const std::vector<double> xy = found->second.Numbers();
  if (xy.size() != 8 || !std::ranges::all_of(xy, [](double v) { return std::isfinite(v); })) {
    Fail("the file's chromaticities are not eight finite numbers");
  }
  const auto point = [&](size_t i) { return Imath::V2f(Imath::V2d(xy[2 * i], xy[2 * i + 1])); };
  const Imf::Chromaticities from(point(0), point(1), point(2), point(3));
  const Imf::Chromaticities rec709;
  if (Close(from.red, rec709.red) && Close(from.green, rec709.green) &&
      Close(from.blue, rec709.blue) && Close(from.white, rec709.white)) {
    return std::nullopt;
  }
  const Imath::M44f m = Conversion(from, rec709);
  const auto row = [&](int i) { return Float3{m[0][i], m[1][i], m[2][i]}; };
  return std::array{row(0), row(1), row(2)};
}

}  // namespace lensref

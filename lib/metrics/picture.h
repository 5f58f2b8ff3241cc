// One side of a comparison: a file's channels over one window, as linear planes.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "image/image_file.h"
#include "metrics/plane.h"

namespace lensref {

// Which rule a channel comes under.
enum class ChannelRole { kColour, kAlpha, kVariance, kIdentifier, kOther };

class JudgedPicture {
 public:
  // With `keep_straight`, straight colour is not multiplied by alpha, which would hide every
  // difference in a screenshot whose alpha is 0.
  JudgedPicture(const ImageFile& file, Rect window, bool keep_straight);

  const std::vector<std::string>& names() const { return names_; }
  bool Has(const std::string& name) const { return channels_.contains(name); }
  PlaneView Get(const std::string& name) const;
  ChannelRole RoleOf(const std::string& name) const;

  bool HasColour() const { return !colour_names_[0].empty(); }
  // Red, green, blue and alpha. Grey gives one name three times, and no alpha gives "".
  const std::array<std::string, 4>& colour_names() const { return colour_names_; }
  RgbView Colour() const;

  // Renames the colour of a layer, such as "ViewLayer.Combined.R", to R, G, B and A.
  void UsePlainColourNames();
  // Sets every finite value to 0 where `mask` is 0, and every infinite one that is no fault.
  void ApplyMask(const Image& mask);

 private:
  void FindColour(const ImageFile& file, Rect window, bool keep_straight);

  std::vector<std::string> names_;
  std::map<std::string, Channel> channels_;
  std::array<std::string, 4> colour_names_;
};

// Whether infinity is a proper value of the channel, as it is of depth and never is of colour.
bool MayBeInfinite(const std::string& name, ChannelRole role);

}  // namespace lensref

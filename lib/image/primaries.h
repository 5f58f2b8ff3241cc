#pragma once

#include <array>
#include <optional>

#include "image/image_file.h"

namespace lensref {

// Rows that take linear RGB in the primaries of a file's "chromaticities" to Rec.709, with the
// white point adapted (Bradford). None if the file is Rec.709 already.
std::optional<std::array<Float3, 3>> MatrixToRec709(const ImageFile& file);

}  // namespace lensref

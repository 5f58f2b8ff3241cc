#pragma once

#include <optional>
#include <span>

#include "graph/plan.h"

namespace lensref {

struct Tap {
  int x = 0, y = 0;  // From the pixel that is made to the one that is read.
  Float3 weight;
};

// A weighted sum of shifted copies of an RGB buffer, which is 0 outside, on top of `base`.
Buffer AddTaps(Plan& plan, std::string_view name, const Buffer& source, std::span<const Tap> taps,
               const std::optional<Buffer>& base = {}, float base_weight = 1);

}  // namespace lensref

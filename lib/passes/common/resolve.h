#pragma once

#include "graph/pass.h"

namespace lensref {

// Brings a supersampled frame to its finished size. Chains add it themselves; users do not name it.
const PassType& ResolvePass();

}  // namespace lensref

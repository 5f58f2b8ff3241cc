#pragma once

#include <string_view>

namespace lensref {

// The bytes that this process may use: the machine's, or less under a container, a batch system
// or ulimit. LENSREF_MEMORY_GB takes its place.
double MemoryLimit();

// Throws if `bytes`, the estimate for `what`, is more than that.
void RequireMemory(double bytes, std::string_view what);

}  // namespace lensref

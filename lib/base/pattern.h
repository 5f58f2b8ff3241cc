#pragma once

#include <string_view>

namespace lensref {

// Whether the whole of `name` fits `pattern`, in which * is any text and ? any one byte.
bool MatchesPattern(std::string_view pattern, std::string_view name);

}  // namespace lensref

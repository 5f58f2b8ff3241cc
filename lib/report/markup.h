#pragma once

#include <string>
#include <string_view>

namespace lensref {

// Any bytes as the text of an XML or HTML element or attribute. What XML cannot hold at all,
// control characters and broken UTF-8, becomes U+FFFD.
std::string EscapeMarkup(std::string_view text);

}  // namespace lensref

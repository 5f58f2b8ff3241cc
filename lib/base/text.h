#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lensref {

std::string Lowercase(std::string_view text);
std::string_view Trim(std::string_view text);
std::vector<std::string> Split(std::string_view text, char separator);
std::string Join(const std::vector<std::string>& parts, std::string_view separator);

// The whole of `text` as a number, whatever the locale.
std::optional<double> ParseNumber(std::string_view text);

// "unknown KIND 'name'; did you mean 'nearest'?", or the known names when none is near.
std::string UnknownName(std::string_view kind, std::string_view name,
                        const std::vector<std::string>& known);

}  // namespace lensref

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace lensref {

// The place in `names` of the glTF object that a user chose. Objects need not have names, so an
// index will do as well.
size_t FindNamed(std::string_view kind, const std::string& choice,
                 const std::vector<std::string>& names, const Location& where);

}  // namespace lensref

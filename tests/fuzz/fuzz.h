// What the fuzz targets share. Any input may be refused with an Error; nothing else may go wrong.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "base/error.h"

namespace lensref::fuzz {

// Where inputs pretend to lie, so that the files that they name are not found.
inline constexpr char kFolder[] = "/nonexistent/";

template <class Target>
int Run(const Target& target, const uint8_t* data, size_t size) {
  try {
    target(std::string_view(reinterpret_cast<const char*>(data), size));
  } catch (const Error&) {
    // The right answer to bad input.
  }
  return 0;
}

}  // namespace lensref::fuzz

#define LENSREF_FUZZ(target)                                                \
  extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) { \
    return lensref::fuzz::Run(target, data, size);                          \
  }

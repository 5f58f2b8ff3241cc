#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace lensref {

// A 128-bit digest of a list of items, for cache keys and for telling whether inputs changed.
class Digest {
 public:
  Digest& Add(const void* bytes, size_t size);
  Digest& Add(std::string_view text) { return Add(text.data(), text.size()); }
  std::string Hex() const;

 private:
  std::string item_hashes_;
};

}  // namespace lensref

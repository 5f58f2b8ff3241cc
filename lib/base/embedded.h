#pragma once

#include <span>
#include <string_view>

namespace lensref {

// A source file that the build put into the binary, with lensref_embed.
struct EmbeddedFile {
  std::string_view name;
  std::string_view text;
};

// Null if there is no such file.
inline const EmbeddedFile* FindEmbedded(std::span<const EmbeddedFile> files,
                                        std::string_view name) {
  for (const EmbeddedFile& file : files) {
    if (file.name == name) return &file;
  }
  return nullptr;
}

}  // namespace lensref

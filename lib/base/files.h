#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace lensref {

using Path = std::filesystem::path;

// The bytes of a file. One larger than `limit` is refused before it is read.
std::string ReadFile(const Path& path, uintmax_t limit = UINTMAX_MAX);

// Has `write` fill a temporary file beside `path`, then renames it, so that `path` is either
// untouched or whole. Makes missing folders.
void WriteWhole(const Path& path, const std::function<void(const Path& temporary)>& write);
void WriteFile(const Path& path, std::string_view bytes);

// The user's cache folder for `topic`: below LENSREF_CACHE, or else the system's usual place.
Path CacheFolder(std::string_view topic);

}  // namespace lensref

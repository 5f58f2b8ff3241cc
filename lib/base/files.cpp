#include "base/files.h"

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <random>

#include "base/error.h"

namespace lensref {

namespace fs = std::filesystem;

std::string ReadFile(const Path& path, uintmax_t limit) {
  std::error_code error;
  const uintmax_t size = fs::file_size(path, error);
  if (error) FailAt({path.string()}, "cannot read the file: {}", error.message());
  if (size > limit) FailAt({path.string()}, "the file has {} bytes; the limit is {}", size, limit);
  std::string bytes(size, '\0');
  if (!std::ifstream(path, std::ios::binary)
           .read(bytes.data(), static_cast<std::streamsize>(size))) {
    FailAt({path.string()}, "cannot read the file: {}", std::strerror(errno));
  }
  return bytes;
}

void WriteWhole(const Path& path, const std::function<void(const Path&)>& write) {
  const Path temporary =
      path.parent_path() / fmt::format(".lensref-{:08x}.tmp", std::random_device()());
  std::error_code ignored;
  try {
    if (path.has_parent_path()) fs::create_directories(path.parent_path());
    Locate({path.string()}, [&] { write(temporary); });
    fs::rename(temporary, path);
  } catch (const fs::filesystem_error& error) {
    fs::remove(temporary, ignored);
    FailAt({path.string()}, "cannot write the file: {}", error.code().message());
  } catch (...) {
    fs::remove(temporary, ignored);
    throw;
  }
}

void WriteFile(const Path& path, std::string_view bytes) {
  WriteWhole(path, [&](const Path& temporary) {
    std::ofstream file(temporary, std::ios::binary);
    file.write(bytes.data(), static_cast<std::streamsize>(bytes.size()));
    file.close();
    if (!file) Fail("cannot write the file: {}", std::strerror(errno));
  });
}

Path CacheFolder(std::string_view topic) {
  constexpr std::pair<const char*, const char*> kPlaces[] = {{"LENSREF_CACHE", ""},
                                                             {"XDG_CACHE_HOME", "lensref"},
                                                             {"LOCALAPPDATA", "lensref"},
                                                             {"HOME", ".cache/lensref"}};
  for (const auto& [variable, below] : kPlaces) {
    const char* const folder = std::getenv(variable);
    if (folder != nullptr && *folder != '\0') return Path(folder) / below / topic;
  }
  return Path(".cache/lensref") / topic;
}

}  // namespace lensref

#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <iosfwd>
#include <string>
#include <string_view>

namespace lensref {

using Path = std::filesystem::path;

// The bytes of a file. One larger than `limit` is refused before it is read.
std::string ReadFile(const Path& path, uintmax_t limit = UINTMAX_MAX);

// An open file that many threads may read at once. It stays the same file if its name is replaced.
class FileReader {
 public:
  explicit FileReader(const Path& path);
  ~FileReader();
  FileReader(const FileReader&) = delete;
  FileReader& operator=(const FileReader&) = delete;

  uint64_t size() const { return size_; }
  // Both throw if the file ends first.
  void Read(uint64_t offset, void* bytes, size_t count) const;
  std::string Read(uint64_t offset, size_t count) const;

 private:
  void RequireRange(uint64_t offset, size_t count) const;

  int descriptor_ = -1;
  uint64_t size_ = 0;
};

// Has `write` fill a temporary file beside `path`, then renames it, so that `path` is either
// untouched or whole. Makes missing folders.
void WriteWhole(const Path& path, const std::function<void(const Path& temporary)>& write);
void WriteFile(const Path& path, std::string_view bytes);
// WriteWhole, with a binary stream whose failure is reported.
void WriteStream(const Path& path, const std::function<void(std::ostream&)>& write);

// Throws if `path` is a folder or an input, or lies where nothing can be written. Writes nothing.
void CheckCanWrite(const Path& path);

// Makes Ctrl-C and other requests to stop remove the temporary files of WriteWhole before they end
// the process. For main() to call, since signals belong to the program.
void RemoveTemporaryFilesOnSignal();

// The user's cache folder for `topic`: below LENSREF_CACHE, or else the system's usual place.
Path CacheFolder(std::string_view topic);

}  // namespace lensref

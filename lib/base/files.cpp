// Reading files, and finding folders. whole_file.cpp writes.
#include "base/files.h"

#include <fcntl.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "base/error.h"
#include "base/inputs.h"

#ifdef _WIN32
#include <io.h>
#include <windows.h>
#else
#include <unistd.h>
#endif

namespace lensref {
namespace {

namespace fs = std::filesystem;

#ifdef _WIN32
int OpenForReading(const Path& path) { return _wopen(path.c_str(), _O_RDONLY | _O_BINARY); }

int64_t SizeOf(int descriptor) { return _filelengthi64(descriptor); }

int64_t ReadAt(int descriptor, uint64_t offset, char* bytes, size_t count) {
  OVERLAPPED place{};
  place.Offset = static_cast<DWORD>(offset);
  place.OffsetHigh = static_cast<DWORD>(offset >> 32);
  DWORD done = 0;
  const auto handle = reinterpret_cast<HANDLE>(_get_osfhandle(descriptor));
  if (::ReadFile(handle, bytes, static_cast<DWORD>(count), &done, &place)) return done;
  errno = EIO;
  return -1;
}
#else
int OpenForReading(const Path& path) { return open(path.c_str(), O_RDONLY | O_CLOEXEC); }

int64_t SizeOf(int descriptor) { return lseek(descriptor, 0, SEEK_END); }

int64_t ReadAt(int descriptor, uint64_t offset, char* bytes, size_t count) {
  return pread(descriptor, bytes, count, static_cast<off_t>(offset));
}
#endif

}  // namespace

FileReader::FileReader(const Path& path) {
  // Opening a pipe would wait for ever, and a device may have no end.
  std::error_code ignored;
  const fs::file_status status = fs::status(path, ignored);
  if (fs::exists(status) && !fs::is_regular_file(status)) {
    FailAt({path.string()}, "cannot read the file: it is {}",
           fs::is_directory(status) ? "a folder" : "not a regular file");
  }
  descriptor_ = OpenForReading(path);
  if (descriptor_ < 0) FailAt({path.string()}, "cannot read the file: {}", std::strerror(errno));
  NoteInput(path);
  size_ = static_cast<uint64_t>(std::max<int64_t>(SizeOf(descriptor_), 0));
}

FileReader::~FileReader() { close(descriptor_); }

void FileReader::RequireRange(uint64_t offset, size_t count) const {
  if (offset > size_ || count > size_ - offset) {
    Fail("the file is cut short or damaged: it has {} bytes, but claims {} at offset {}", size_,
         count, offset);
  }
}

void FileReader::Read(uint64_t offset, void* bytes, size_t count) const {
  constexpr size_t kMostAtOnce = size_t{1} << 30;
  RequireRange(offset, count);
  for (size_t done = 0; done < count;) {
    const int64_t got = ReadAt(descriptor_, offset + done, static_cast<char*>(bytes) + done,
                               std::min(count - done, kMostAtOnce));
    if (got < 0 && errno == EINTR) continue;
    if (got <= 0) Fail("cannot read the file: {}", got < 0 ? std::strerror(errno) : "it shrank");
    done += static_cast<size_t>(got);
  }
}

std::string FileReader::Read(uint64_t offset, size_t count) const {
  RequireRange(offset, count);
  std::string bytes(count, '\0');
  Read(offset, bytes.data(), count);
  return bytes;
}

std::string ReadFile(const Path& path, uintmax_t limit) {
  return Locate({path.string()}, [&] {
    const FileReader file(path);
    if (file.size() > limit) Fail("the file has {} bytes; the limit is {}", file.size(), limit);
    return file.Read(0, file.size());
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

#include "base/inputs.h"

#include <mutex>
#include <unordered_set>

#include "base/error.h"

namespace lensref {
namespace {

bool protecting = false;
thread_local int reading_own = 0;
std::mutex mutex;
std::unordered_set<Path::string_type> inputs;

// Empty for a file that does not exist.
Path::string_type TrueName(const Path& path) {
  std::error_code absent;
  return std::filesystem::canonical(path, absent).native();
}

}  // namespace

void ProtectInputs() { protecting = true; }

void NoteInput(const Path& path) {
  if (!protecting || reading_own > 0) return;
  const std::scoped_lock lock(mutex);
  if (auto name = TrueName(path); !name.empty()) inputs.insert(std::move(name));
}

void RefuseInputAsOutput(const Path& path) {
  const std::scoped_lock lock(mutex);
  if (protecting && inputs.contains(TrueName(path)))
    FailAt({path.string()},
           "this would overwrite a file that the command reads; choose another name");
}

ReadingOwnFiles::ReadingOwnFiles() { ++reading_own; }
ReadingOwnFiles::~ReadingOwnFiles() { --reading_own; }

}  // namespace lensref

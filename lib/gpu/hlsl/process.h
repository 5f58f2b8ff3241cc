#pragma once

#include <string>
#include <vector>

#include "base/files.h"

namespace lensref {

// Runs a program, with no shell between, and sends both its output streams to the file `log`.
// Returns whether it succeeded, and throws if it could not be started.
bool RunProgram(const Path& program, const std::vector<std::string>& arguments, const Path& log);

// A new folder that only this user can enter, removed with this object.
class ScratchFolder {
 public:
  ScratchFolder();
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  const Path& path() const { return path_; }

 private:
  Path path_;
};

}  // namespace lensref

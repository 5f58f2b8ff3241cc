#include "base/memory.h"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <string>

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"

#ifdef _WIN32
#include <windows.h>
#else
#include <sys/resource.h>
#include <unistd.h>
#endif

namespace lensref {
namespace {

#ifdef _WIN32
double FindLimit() {
  MEMORYSTATUSEX status{.dwLength = sizeof(status)};
  GlobalMemoryStatusEx(&status);
  return static_cast<double>(status.ullTotalPhys);
}
#else
// Lowers `limit` to that of the process's control group, or of any group above it.
double UnderControlGroups(double limit) {
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool unified = line.starts_with("0::");
    if (!unified && line.find(":memory:") == std::string::npos) continue;
    const Path root = unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory";
    const char* const name = unified ? "memory.max" : "memory.limit_in_bytes";
    for (Path group = Path(line.substr(line.rfind(':') + 1)).relative_path();;
         group = group.parent_path()) {
      if (double bytes = 0; std::ifstream(root / group / name) >> bytes) {
        limit = std::min(limit, bytes);
      }
      if (group.empty()) break;
    }
  }
  return limit;
}

double FindLimit() {
  double limit =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  if (rlimit space{}; getrlimit(RLIMIT_AS, &space) == 0) {
    limit = std::min(limit, static_cast<double>(space.rlim_cur));
  }
  return UnderControlGroups(limit);
}
#endif

}  // namespace

double MemoryLimit() {
  static const double limit = [] {
    const char* const given = std::getenv("LENSREF_MEMORY_GB");
    if (given == nullptr || *given == '\0') return FindLimit();
    const double gigabytes = ParseNumber(given).value_or(0);
    if (!(gigabytes > 0))
      FailAt({"LENSREF_MEMORY_GB"}, "expected a positive number, not '{}'", given);
    return gigabytes * 1e9;
  }();
  return limit;
}

void RequireMemory(double bytes, std::string_view what) {
  if (bytes <= MemoryLimit()) return;
  Fail("{} needs about {:.1f} GB of memory; the limit on this machine is {:.1f} GB", what,
       bytes / 1e9, MemoryLimit() / 1e9);
}

}  // namespace lensref

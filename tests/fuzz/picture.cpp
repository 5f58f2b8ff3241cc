// The picture formats that we parse ourselves, and our own header.
#include <sys/mman.h>
#include <unistd.h>

#include "frame/frame_file.h"
#include "tests/fuzz/fuzz.h"

namespace lensref {
namespace {

void Target(std::string_view bytes) {
  if (!bytes.starts_with("\x76\x2f\x31\x01") && !bytes.starts_with("DDS ")) return;
  static const int file = memfd_create("picture", 0);
  if (ftruncate(file, 0) != 0 || pwrite(file, bytes.data(), bytes.size(), 0) < 0) return;
  ExportFrame(ReadFrame(fmt::format("/proc/self/fd/{}", file)).frame);
}

}  // namespace
}  // namespace lensref

LENSREF_FUZZ(lensref::Target)

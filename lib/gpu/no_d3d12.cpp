// Takes the place of d3d12/ in a build that has no Direct3D 12.
#include "base/error.h"
#include "gpu/device.h"

namespace lensref {
namespace {

constexpr char kMissing[] =
    "this build has no d3d12 backend: it needs Windows, or libvkd3d (see LENSREF_VKD3D)";

}  // namespace

std::vector<std::string> ListD3d12Devices() { Fail("{}", kMissing); }
std::unique_ptr<GpuDevice> OpenD3d12Device(const std::string&, bool) { Fail("{}", kMissing); }

}  // namespace lensref

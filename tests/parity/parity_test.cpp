// Every pass's HLSL against its C++. For one pass: parity_test -tc='*glslang*' -sc=dof.disc
#include "gpu/parity/parity.h"

#include "gpu/gpu_executor.h"
#include "passes/catalogue.h"
#include "tests/gpu/backends.h"
#include "tests/support/paths.h"

namespace lensref {
namespace {

void CheckEveryPass(const BackendChoice& choice) {
  for (const PassType& type : BuiltInPasses()) {
    SUBCASE(type.name.c_str()) {
      GpuExecutor gpu(choice, PassShaders(), /*poison=*/true);
      const test::TempFolder folder;
      const PassParity parity = CheckParity(ExercisesOf(type, folder.path()), gpu);
      const Agreement* const fault = parity.FirstFault();
      CHECK_MESSAGE(parity.Passed(), (fault ? fault->name + ": " + fault->Describe() : ""));
    }
  }
}

TEST_CASE("every pass agrees on Vulkan with glslang") { CheckEveryPass(test::Vulkan()); }

TEST_CASE("every pass agrees on Vulkan with DXC") {
  if (const auto choice = test::VulkanWithDxc()) CheckEveryPass(*choice);
}

TEST_CASE("every pass agrees on Direct3D 12") {
  if (const auto choice = test::D3d12()) CheckEveryPass(*choice);
}

}  // namespace
}  // namespace lensref

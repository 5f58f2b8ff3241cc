// Where passes run, and what this machine offers.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/embedded.h"
#include "graph/program.h"

namespace lensref {

enum class Backend { kCpu, kVulkan, kD3d12 };

// "cpu", "vulkan" or "d3d12". Parsing throws, with the nearest name, for anything else.
std::string BackendName(Backend backend);
Backend ParseBackend(std::string_view name);

struct BackendChoice {
  Backend backend = Backend::kCpu;
  // A number from SurveyBackends, or part of a name. Empty is the default device.
  std::string device;
  // "dxc" or "glslang". Empty is DXC where it is found, and glslang elsewhere.
  std::string compiler;
  // Runs the API's validation layer, and makes its messages and the compiler's warnings errors.
  bool validate = false;

  bool operator==(const BackendChoice&) const = default;
};

// `shaders` are the files that stages name, and must outlive the executor. Throws if the backend,
// the device or a compiler is missing: it never falls back to another backend.
std::unique_ptr<Executor> MakeExecutor(const BackendChoice& choice,
                                       std::span<const EmbeddedFile> shaders);

// A backend with its devices, or a compiler with its version.
struct Availability {
  std::string name;
  std::vector<std::string> found;  // Devices are in the order of their numbers.
  std::string problem;             // Why nothing was found.
};

std::vector<Availability> SurveyBackends();
std::vector<Availability> SurveyCompilers();

}  // namespace lensref

// The GPU backends that tests run on, each with its validation layer.
#pragma once

#include <optional>
#include <vector>

#include "gpu/backend.h"
#include "tests/support/check.h"

namespace lensref::test {

// Always needed: lavapipe runs anywhere.
inline BackendChoice Vulkan() {
  return {.backend = Backend::kVulkan, .compiler = "glslang", .validate = true};
}

// Says that the test is skipped where the backend or compiler is missing.
inline bool Found(const std::vector<Availability>& survey, std::string_view name) {
  for (const Availability& item : survey) {
    if (item.name != name) continue;
    if (item.found.empty()) MESSAGE("skipped: ", item.problem);
    return !item.found.empty();
  }
  return false;
}

inline std::optional<BackendChoice> VulkanWithDxc() {
  static const bool kFound = Found(SurveyCompilers(), "dxc");
  if (!kFound) return std::nullopt;
  return BackendChoice{.backend = Backend::kVulkan, .compiler = "dxc", .validate = true};
}

inline std::optional<BackendChoice> D3d12() {
  static const bool kFound = VulkanWithDxc() && Found(SurveyBackends(), "d3d12");
  if (!kFound) return std::nullopt;
  return BackendChoice{.backend = Backend::kD3d12, .validate = true};
}

inline std::vector<BackendChoice> EveryGpu() {
  std::vector<BackendChoice> choices = {Vulkan()};
  for (const auto& choice : {VulkanWithDxc(), D3d12()}) {
    if (choice) choices.push_back(*choice);
  }
  return choices;
}

}  // namespace lensref::test

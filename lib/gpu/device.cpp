#include "gpu/device.h"

#include "base/error.h"
#include "base/text.h"

namespace lensref {

std::vector<Texture*> TexturesOf(const Batch& batch) {
  std::vector<Texture*> textures;
  for (const Upload& upload : batch.uploads) textures.push_back(upload.texture);
  for (const Launch& launch : batch.launches) {
    for (const Argument& argument : launch.arguments) textures.push_back(argument.texture);
    for (const Fill& fill : launch.fills) textures.push_back(fill.texture);
    textures.insert(textures.end(), launch.targets.begin(), launch.targets.end());
  }
  for (const Download& download : batch.downloads) textures.push_back(download.texture);
  std::erase(textures, nullptr);
  return textures;
}

std::vector<double> SecondsBetween(const std::vector<uint64_t>& ticks, double seconds_per_tick) {
  std::vector<double> seconds;
  for (size_t i = 1; i < ticks.size(); ++i) {
    // A counter with few bits may wrap around.
    const uint64_t elapsed = ticks[i] > ticks[i - 1] ? ticks[i] - ticks[i - 1] : 0;
    seconds.push_back(static_cast<double>(elapsed) * seconds_per_tick);
  }
  return seconds;
}

size_t ChooseDevice(const std::vector<std::string>& names, const std::string& wanted) {
  std::vector<std::string> listed;
  for (size_t i = 0; i < names.size(); ++i) {
    // A short number is never part of a name, or "1" would find an H100; "4090" is.
    const bool is_position = wanted.size() <= 2 && ParseNumber(wanted);
    if (is_position ? wanted == std::to_string(i)
                    : Lowercase(names[i]).find(Lowercase(wanted)) != std::string::npos)
      return i;
    listed.push_back(fmt::format("{}: {}", i, names[i]));
  }
  Fail("there is no device '{}'; the devices are {}", wanted, Join(listed, "; "));
}

}  // namespace lensref

#include "jobs/sequence.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "base/error.h"
#include "base/text.h"

namespace lensref {
namespace {

constexpr int kLargestFrame = 10'000'000;

std::optional<int> FrameNumber(std::string_view text) {
  const std::optional<double> number = ParseNumber(text);
  if (!number || !(std::abs(*number) <= kLargestFrame) || *number != std::floor(*number))
    return std::nullopt;
  return static_cast<int>(*number);
}

struct Pattern {
  explicit Pattern(const Path& path) {
    const std::string name = path.filename().string();
    const size_t end = name.rfind('#') + 1;
    const size_t begin = name.find_last_not_of('#', end - 1) + 1;
    before = name.substr(0, begin);
    digits = end - begin;
    after = name.substr(end);
  }
  std::string before, after;
  size_t digits;
};

}  // namespace

FrameRange ParseFrameRange(std::string_view text) {
  const size_t dash = text.find('-', 1);
  const std::optional<int> first = FrameNumber(text.substr(0, dash));
  const std::optional<int> last =
      dash == std::string_view::npos ? first : FrameNumber(text.substr(dash + 1));
  if (!first || !last || *last < *first) {
    FailAt({"--frames"}, "expected a frame or a rising range, such as 0-47, not '{}'", text);
  }
  return {*first, *last};
}

bool IsPattern(const Path& path) { return path.filename().string().find('#') != std::string::npos; }

Path FramePath(const Path& pattern, int frame) {
  if (!IsPattern(pattern)) return pattern;
  const Pattern parts(pattern);
  return pattern.parent_path() /
         fmt::format("{}{:0{}}{}", parts.before, frame, parts.digits, parts.after);
}

FrameRange FindFrames(const Path& pattern) {
  const Pattern parts(pattern);
  std::optional<FrameRange> range;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(
           pattern.has_parent_path() ? pattern.parent_path() : ".", ignored)) {
    const std::string name = entry.path().filename().string();
    const size_t fixed = parts.before.size() + parts.after.size();
    if (name.size() <= fixed) continue;
    const std::optional<int> frame =
        FrameNumber(name.substr(parts.before.size(), name.size() - fixed));
    if (!frame || FramePath(pattern, *frame).filename() != name) continue;
    range = range ? FrameRange{std::min(range->first, *frame), std::max(range->last, *frame)}
                  : FrameRange{*frame, *frame};
  }
  if (!range) FailAt({pattern.string()}, "no file fits this pattern");
  return *range;
}

}  // namespace lensref

#include "passes/filter/column_steps.h"

#include <algorithm>
#include <map>
#include <tuple>

namespace lensref {
namespace {

// Rows from `top` to `bottom`, counted from the kernel's centre. Shorter runs sort first.
struct Run {
  int top, bottom;

  int length() const { return bottom - top + 1; }
  bool Contains(const Run& other) const { return top <= other.top && other.bottom <= bottom; }
  bool operator<(const Run& other) const {
    return std::tuple(length(), top) < std::tuple(other.length(), other.top);
  }
};

// For each run, the columns that have it.
std::map<Run, std::vector<ColumnStep>> ReadsByRun(const Image& kernel) {
  const int radius = kernel.width() / 2;
  std::map<Run, std::vector<ColumnStep>> reads;
  for (int x = -radius; x <= radius; ++x) {
    const auto weight = [&](int y) { return kernel.At(0, x + radius, y + radius); };
    for (int top = -radius, bottom = 0; top <= radius; top = bottom + 1) {
      for (bottom = top; bottom < radius && weight(bottom + 1) == weight(top);) ++bottom;
      // Lopsided runs need not lie within one another, but their upper and lower parts do.
      if (top < 0 && bottom > 0 && top != -bottom) bottom = 0;
      if (weight(top) != 0)
        reads[{top, bottom}].push_back({ColumnStep::Kind::kRead, x, weight(top)});
    }
  }
  return reads;
}

// Runs that each lie within the next.
struct Nest {
  Run longest;
  std::vector<ColumnStep> steps;

  void GrowTo(const Run& run) {
    while (longest.top > run.top) steps.push_back({ColumnStep::Kind::kGrow, --longest.top});
    while (longest.bottom < run.bottom)
      steps.push_back({ColumnStep::Kind::kGrow, ++longest.bottom});
  }
};

}  // namespace

std::vector<ColumnStep> ColumnStepsFor(const Image& kernel) {
  std::vector<Nest> nests;
  for (const auto& [run, reads] : ReadsByRun(kernel)) {
    Nest* best = nullptr;
    for (Nest& nest : nests) {
      if (run.Contains(nest.longest) && (!best || best->longest < nest.longest)) best = &nest;
    }
    if (!best)
      best = &nests.emplace_back(Nest{{run.top, run.top}, {{ColumnStep::Kind::kStart, run.top}}});
    best->GrowTo(run);
    best->steps.insert(best->steps.end(), reads.begin(), reads.end());
  }
  std::vector<ColumnStep> steps;
  for (const Nest& nest : nests) steps.insert(steps.end(), nest.steps.begin(), nest.steps.end());
  return steps;
}

}  // namespace lensref

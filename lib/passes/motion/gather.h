#pragma once

#include "passes/motion/streaks.h"

namespace lensref {

struct MotionGather {
  std::optional<int> samples;
  StreakCap cap;

  void Declare(ParamTable& table) {
    table.Integer("samples", samples, {1, 1024}, "",
                  "Taps along each streak; absent: one for each pixel of its length, up to 128");
    cap.Declare(table);
  }
};

// Blurs the frame's colour along each pixel's own velocity.
void AddMotionGather(Plan& plan, const MotionGather& params, const Streaks& streaks);

}  // namespace lensref

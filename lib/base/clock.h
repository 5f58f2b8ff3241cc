#pragma once

#include <chrono>
#include <functional>

namespace lensref {

class Stopwatch {
 public:
  double Seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

// Told the share of a job that is done, from 0 to 1. May be empty; may be called from any thread.
using Progress = std::function<void(double)>;

}  // namespace lensref

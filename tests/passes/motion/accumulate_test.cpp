#include <deque>
#include <numeric>

#include "tests/passes/run_pass.h"

namespace lensref::test {
namespace {

TEST_CASE("motion.accumulate is the mean of the last frames, with no drift over 10,000") {
  for (const size_t size : {2, 5}) {
    Chain chain = ChainOf("motion.accumulate:frames=" + std::to_string(size));
    std::deque<double> window;
    double worst = 0;
    for (int number = 0; number < 10000; ++number) {
      // A running sum would keep the rounding error of each of these highlights.
      const float value = number % 97 == 3 ? 1e6f : 0.1f + 0.01f * static_cast<float>(number % 13);
      Frame frame = FrameOf(Image({1, 1, 4}, value));
      frame.info.number = number;
      frame.info.cut = number == 5003;
      if (frame.info.cut) window.clear();
      window.push_back(value);
      if (window.size() > size) window.pop_front();
      const double mean =
          std::accumulate(window.begin(), window.end(), 0.0) / static_cast<double>(window.size());
      const double error =
          std::abs(RunFrame(chain, frame).frame.Get(kColour).At(0, 0, 0) / mean - 1);
      if (!(error <= worst)) worst = error;
    }
    CHECK(worst < 3e-7);
  }
}

}  // namespace
}  // namespace lensref::test

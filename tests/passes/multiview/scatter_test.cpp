// Content with no runs, against every view drawn in the obvious way; and frames of odd shape.
#include <algorithm>

#include "passes/multiview/surfaces.h"
#include "tests/passes/multiview/hard_frames.h"
#include "tests/passes/run_pass.h"

namespace lensref::test {
namespace {

// Keeps every buffer of the last program, tables included.
class Recorder : public CpuExecutor {
 public:
  Recorder() : CpuExecutor(/*poison=*/true) {}

  Execution Run(const Program& program) override {
    Execution execution = CpuExecutor::Run(program);
    for (size_t id = 0; id < program.buffers.size(); ++id)
      images_[program.buffers[id].name] = execution.images[id];
    return execution;
  }
  const Image& operator[](const std::string& name) const { return *images_.at(name); }

 private:
  std::map<std::string, ImageRef> images_;
};

// A stack of two layers, with no highlights, in which every tile takes all the views.
class ObviousViews {
 public:
  ObviousViews(const Recorder& buffers, const Frame& frame)
      : colours_(buffers["surfaces.colour"]),
        geometry_(buffers["surfaces.geometry"]),
        paths_(buffers["surfaces.path"]),
        views_(buffers["view_table"]),
        shutter_(frame.info.camera.shutter),
        shape_(frame.Get(kColour).shape()),
        apron_((colours_.width() - RoundUp(shape_.width, kBlockSide)) / 2) {}

  Image Mean() {
    Image sums(shape_.WithChannels(5), 0);
    for (int view = 0; view < views_.width(); ++view) {
      Draw(view);
      for (int i = 0; i < shape_.width * shape_.height; ++i) {
        const int x = i % shape_.width, y = i / shape_.width;
        const Hit hit = Mended(Mended(At(x, y), x, y, 1, 0), x, y, 0, 1);
        for (int c = 0; hit.key > 0 && c < 5; ++c)
          sums.At(c, x, y) += c < 4 ? colours_.At(c, hit.x, hit.y) : 1;
      }
    }
    return Paint(shape_, [&](int c, int x, int y) {
      return sums.At(4, x, y) > 0 ? sums.At(c, x, y) / sums.At(4, x, y)
                                  : colours_.At(c, x + apron_, y + apron_);
    });
  }

 private:
  struct Hit {
    float key = 0;
    int x = 0, y = 0;
  };

  Hit& At(int x, int y) { return hits_[(y + 1) * (shape_.width + 2) + x + 1]; }

  float TimeOf(int view, int row) const {
    const auto height = static_cast<float>(shape_.height);
    const float first = shutter_.RowDelay((0.5f - static_cast<float>(apron_)) / height);
    const auto delay = [&](int rows) {
      return static_cast<float>(rows) * (shutter_.rolling / height);
    };
    return (views_.At(2, view, 0) + (first + delay(row - row % kBlockSide))) +
           delay(row % kBlockSide);
  }

  void Draw(int view) {
    hits_.assign(static_cast<size_t>(shape_.width + 2) * (shape_.height + 2), {});
    for (int y = 0; y < colours_.height(); ++y) {
      const int row = y % (colours_.height() / 2);
      const float time = TimeOf(view, row);
      for (int x = 0; x < colours_.width(); ++x) {
        const auto step = [&](int axis) {
          float moved = geometry_.At(kCocPlane, x, y) * views_.At(axis, view, 0);
          if (paths_.width() > 1)
            moved =
                (moved + paths_.At(axis, x, y) * time) + paths_.At(2 + axis, x, y) * (time * time);
          return static_cast<int>(std::floor(moved + views_.At(4 + axis, view, 0)));
        };
        const int u = x - apron_ + step(0), v = row - apron_ + step(1);
        if (u < -1 || u > shape_.width || v < -1 || v > shape_.height) continue;
        if (const float key = geometry_.At(kKeyPlane, x, y); key > At(u, v).key)
          At(u, v) = {key, x, y};
      }
    }
  }

  Hit Mended(Hit own, int x, int y, int dx, int dy) {
    const Hit before = At(x - dx, y - dy), after = At(x + dx, y + dy);
    const int across = std::abs(after.x - before.x), down = std::abs(after.y - before.y);
    const Hit farther = before.key <= after.key ? before : after;
    const bool split = across >= dx && across <= 1 && down >= dy && down <= 1;
    return split && farther.key > own.key ? farther : own;
  }

  const Image &colours_, &geometry_, &paths_, &views_;
  Shutter shutter_;
  Shape shape_;
  int apron_;
  std::vector<Hit> hits_;
};

void CheckAgainstObviousViews(const std::string& pass, const Frame& frame) {
  INFO(pass);
  std::optional<Image> expected;
  OnEveryInstructionSet([&] {
    Recorder buffers;
    const ChainResult result =
        ChainOf(pass + ":samples=24,antialias=false").Run(frame, buffers, /*dump=*/true);
    if (!expected) expected = ObviousViews(buffers, frame).Mean();
    // One wrong surface in one view would show as a hundredth.
    CHECK(MaxDifference(result.frame.Get(kColour), *expected) < 1e-5);
  });
}

TEST_CASE("foliage, rain and random vectors get exactly the surfaces that each view sees") {
  CheckAgainstObviousViews("dof", FrameWith(Content::kFoliage, 150, 70));
  CheckAgainstObviousViews("dof_motion", FrameWith(Content::kFoliage, 150, 70));
  CheckAgainstObviousViews("dof_motion", FrameWith(Content::kRain, 150, 70));
  CheckAgainstObviousViews("motion", FrameWith(Content::kWildVectors, 150, 70));
}

TEST_CASE("scattered surfaces are seen from too far around for their colours to be packed") {
  CheckAgainstObviousViews("motion", FrameWith(Content::kWildVectors, 200, 200));
}

TEST_CASE("scattered surfaces follow arcs and a rolling shutter") {
  Frame frame = FrameWith(Content::kRandomVectors, 150, 70);
  const Image& back = frame.Get(kVelocity);
  // Each path turns by a third of a radian.
  frame.Set(kNext, Paint(back.shape(), [&](int c, int x, int y) {
              return back.At(1 - c, x, y) * (c == 0 ? 0.15f : -0.7f) - back.At(c, x, y);
            }));
  frame.info.camera.shutter.rolling = 0.4f;
  CheckAgainstObviousViews("dof_motion", frame);
}

TEST_CASE("a few drops are drawn over a picture that stands still") {
  CheckAgainstObviousViews("motion", PaintFrame(128, 64, [](int x, int y) {
                             const bool drop = x % 23 == 7 && y % 13 == 3;
                             const float grey = 0.3f + 0.05f * static_cast<float>((x + 3 * y) % 7);
                             return drop ? Surface{{0.9f, 0, 0, 1}, 1, {0.1f, 0.9f}}
                                         : Surface{{grey, grey, grey, 1}, 2};
                           }));
}

TEST_CASE("a strip's stack of surfaces stays in proportion to its pixels") {
  Frame strip = FrameWith(Content::kPlain, 4096, 64);
  strip.info.camera.lens.sensor_width /= 8;
  Recorder buffers;
  ChainOf("dof:samples=1,fill=false").Run(strip, buffers, /*dump=*/true);
  const Image& stack = buffers["surfaces.colour"];
  CHECK(stack.width() * stack.height() < 2.2 * 4096 * 64);
}

TEST_CASE("a tall strip's matches take less memory than its surfaces") {
  Recorder buffers;
  ChainOf("dof:samples=1").Run(FrameWith(Content::kPlain, 16, 16384), buffers, /*dump=*/true);
  CHECK(Image::FloatsFor(buffers["matches"].shape()) <
        Image::FloatsFor(buffers["surfaces.colour"].shape()));
}

}  // namespace
}  // namespace lensref::test

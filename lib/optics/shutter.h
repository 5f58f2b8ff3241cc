#pragma once

#include <vector>

namespace lensref {

class ParamTable;

enum class ShutterTiming { kTrailing, kCentred, kLeading };
enum class ShutterShape { kBox, kTrapezoid };

// When the film is exposed. Times are in frames, from the frame's own time.
struct Shutter {
  float angle = 0;  // Degrees; 360 is one frame.
  ShutterTiming timing = ShutterTiming::kTrailing;
  ShutterShape shape = ShutterShape::kBox;
  float ramp = 0.25f;        // The share of the open time that each slope of a trapezoid takes.
  std::vector<float> curve;  // Transmission at even steps; takes the place of `shape`.
  float rolling = 0;         // Frames by which the top row is exposed before the bottom one.

  void Declare(ParamTable& table);
  void Validate() const;

  // Whether the whole picture is one instant.
  bool IsInstant() const { return angle == 0 && rolling == 0; }

  float Duration() const { return angle / 360; }
  float Opens() const;
  float Closes() const { return Opens() + Duration(); }

  // The time by which `share` (0 to 1) of the light has come in: evenly spread shares give times of
  // equal weight.
  float Time(float share) const;

  // What a rolling shutter adds to every time, for the row at `v` (0 top, 1 bottom). The middle row
  // is on time.
  float RowDelay(float v) const { return (v - 0.5f) * rolling; }
};

}  // namespace lensref

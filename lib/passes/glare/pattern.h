// Glare that spreads every bright pixel into the same pattern: halo, corona and diffraction.
#pragma once

#include <array>
#include <functional>
#include <mutex>

#include "passes/glare/glare.h"
#include "passes/glare/taps.h"

namespace lensref {

// A stretch of the visible spectrum.
struct SpectralBand {
  float wavelength;  // Over green's 550 nm.
  // What white light has in it. Each channel sums to 1 over the bands.
  std::array<float, 3> rgb;
};
std::vector<SpectralBand> SpectralBands(int count);

struct GlarePattern {
  float reach;        // How far it extends from its centre, as a share of the picture's width.
  int working_width;  // Wider pictures are reduced to at most this.
  // Draws on a black RGB square of odd size, for a picture that is `width` pixels wide. The result
  // is scaled so that its strongest channel sums to 1.
  std::function<void(Image& canvas, float width)> draw;
};

// Drawing costs more than a frame does, so a pass keeps its pattern until size or aperture change.
class PatternCache {
 public:
  // The pattern's brightest pixels, about its centre, are summed directly. An FFT's rounding error
  // is in proportion to its largest result, and would show far from a highlight.
  struct Kernel {
    std::vector<Tap> core;
    ImageRef skirt;
  };

  Kernel Get(const GlarePattern& pattern, const Shape& light, float width,
             const Aperture& aperture);

 private:
  std::mutex mutex_;
  Shape light_;
  float width_ = 0;
  Aperture aperture_;
  Kernel kernel_;
};

void PlanPatternGlare(Plan& plan, const Glare& glare, const GlarePattern& pattern,
                      PatternCache& cache);

}  // namespace lensref

// Fourier transforms of one sequence in each lane, in place. Forward leaves its result in
// bit-reversed order and Inverse starts from that order, so a convolution never has to sort.

#include <bit>

#include "base/simd-inl.h"
#include "passes/glare/fft.h"

#if defined(LENSREF_PASSES_FFT_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LENSREF_PASSES_FFT_INL_H
#undef LENSREF_PASSES_FFT_INL_H
#else
#define LENSREF_PASSES_FFT_INL_H
#endif

HWY_BEFORE_NAMESPACE();
namespace lensref::HWY_NAMESPACE {

struct Complex {
  Vec re, im;
};

HWY_INLINE Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }
HWY_INLINE Complex operator-(Complex a, Complex b) { return {a.re - b.re, a.im - b.im}; }
HWY_INLINE Complex operator*(Complex a, Complex b) {
  return {hn::NegMulAdd(a.im, b.im, a.re * b.re), hn::MulAdd(a.im, b.re, a.re * b.im)};
}
HWY_INLINE Complex Conjugate(Complex a) { return {a.re, hn::Neg(a.im)}; }
HWY_INLINE Complex TimesI(Complex a) { return {hn::Neg(a.im), a.re}; }

// A view of `size` elements, a power of two.
class LaneFft {
 public:
  static int FloatsFor(int size) { return 2 * kLanes * size; }

  LaneFft(float* memory, int size, const Image& twiddles)
      : memory_(memory), size_(size), cosines_(twiddles.Row(0, 0)), sines_(twiddles.Row(1, 0)) {}

  HWY_INLINE Complex Get(ptrdiff_t i) const {
    return {Load(memory_ + 2 * kLanes * i), Load(memory_ + 2 * kLanes * i + kLanes)};
  }
  HWY_INLINE void Set(ptrdiff_t i, Complex value) const {
    Store(value.re, memory_ + 2 * kLanes * i);
    Store(value.im, memory_ + 2 * kLanes * i + kLanes);
  }
  void ClearFrom(int i) const {
    std::fill(memory_ + FloatsFor(i), memory_ + FloatsFor(size_), 0.0f);
  }

  // Where a frequency lies between Forward and Inverse.
  int PlaceOf(int frequency) const {
    auto bits = static_cast<uint32_t>(frequency & (size_ - 1));
    bits = (bits & 0x5555) << 1 | (bits >> 1 & 0x5555);
    bits = (bits & 0x3333) << 2 | (bits >> 2 & 0x3333);
    bits = (bits & 0x0f0f) << 4 | (bits >> 4 & 0x0f0f);
    bits = (bits & 0x00ff) << 8 | bits >> 8;
    return static_cast<int>(bits * size_ >> 16);
  }

  // Radix 4, depth first, so that all but the first steps stay in the nearest cache.
  void Forward() const {
    if (size_ <= kSmall) {
      int span = size_;
      for (; span >= 4; span /= 4) Split(span);
      if (span == 2) Pairs();
      return;
    }
    Split(size_);
    for (int i = 0; i < 4; ++i) Quarter(i).Forward();
  }

  // Forward undone, but `size` times as large.
  void Inverse() const {
    if (size_ <= kSmall) {
      const bool odd_power = std::countr_zero(static_cast<unsigned>(size_)) % 2 == 1;
      if (odd_power) Pairs();
      for (int span = odd_power ? 8 : 4; span <= size_; span *= 4) Merge(span);
      return;
    }
    for (int i = 0; i < 4; ++i) Quarter(i).Inverse();
    Merge(size_);
  }

 private:
  static constexpr int kSmall = 128;

  LaneFft Quarter(int i) const {
    LaneFft part = *this;
    part.size_ /= 4;
    part.memory_ += FloatsFor(i * part.size_);
    return part;
  }

  HWY_INLINE Complex Twiddle(int turn) const {
    return {Splat(cosines_[turn]), Splat(sines_[turn])};
  }

  void Pairs() const {
    for (int i = 0; i < size_; i += 2) {
      const Complex a = Get(i), b = Get(i + 1);
      Set(i, a + b);
      Set(i + 1, a - b);
    }
  }

  // Both work on every block of `span` elements.
  void Split(int span) const {
    const LaneFft self = *this;  // A copy that stores cannot alias.
    const int q = span / 4;
    for (int j = 0, turn = 0; j < q; ++j, turn += kLongestFft / span) {
      const Complex w1 = Twiddle(turn), w2 = Twiddle(2 * turn), w3 = Twiddle(3 * turn);
      for (int i = j; i < self.size_; i += span) {
        const Complex a = self.Get(i), b = self.Get(i + q), c = self.Get(i + 2 * q),
                      d = self.Get(i + 3 * q);
        self.Set(i, (a + c) + (b + d));
        self.Set(i + q, ((a + c) - (b + d)) * w2);
        self.Set(i + 2 * q, ((a - c) - TimesI(b - d)) * w1);
        self.Set(i + 3 * q, ((a - c) + TimesI(b - d)) * w3);
      }
    }
  }

  void Merge(int span) const {
    const LaneFft self = *this;
    const int q = span / 4;
    for (int j = 0, turn = 0; j < q; ++j, turn += kLongestFft / span) {
      const Complex w1 = Conjugate(Twiddle(turn)), w2 = Conjugate(Twiddle(2 * turn)),
                    w3 = Conjugate(Twiddle(3 * turn));
      for (int i = j; i < self.size_; i += span) {
        const Complex a = self.Get(i), b = self.Get(i + q) * w2, c = self.Get(i + 2 * q) * w1,
                      d = self.Get(i + 3 * q) * w3;
        self.Set(i, (a + b) + (c + d));
        self.Set(i + q, (a - b) + TimesI(c - d));
        self.Set(i + 2 * q, (a + b) - (c + d));
        self.Set(i + 3 * q, (a - b) - TimesI(c - d));
      }
    }
  }

  float* memory_;
  int size_;
  const float* cosines_;
  const float* sines_;
};

}  // namespace lensref::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

// Arithmetic that every device rounds alike. exact-inl.h is the C++ side.
//
// Surfaces land on whole pixels, so the last bit of a key, CoC, path or coverage can move one. They
// are therefore worked out with `precise` multiplies and adds alone: a GPU's division and square
// root are not correctly rounded.
#ifndef EXACT_HLSLI
#define EXACT_HLSLI

// 1 / x for a positive x, by Newton's method from a guess at the bits.
float Reciprocal(float x) {
  precise float estimate = asfloat(0x7EF311C7 - asint(x));
  [unroll] for (int i = 0; i < 3; ++i) estimate = estimate * (2.0f - x * estimate);
  return estimate;
}

// a / b, rounded as the CPU's division is. What a first quotient leaves over is found exactly, from
// halves of 12 bits.
float Quotient(float a, float b) {
  precise float rough = a / b;
  float2 high = asfloat(asuint(float2(rough, b)) & 0xFFFFF000u);
  precise float2 low = float2(rough, b) - high;
  precise float left = (((a - high.x * high.y) - high.x * low.y) - low.x * high.y) - low.x * low.y;
  precise float refined = rough + left / b;
  return isnan(refined) ? rough : refined;
}

// 1 / sqrt(x), as Reciprocal finds 1 / x.
float ReciprocalRoot(float x) {
  precise float estimate = asfloat(0x5F375A86 - (asint(x) >> 1));
  [unroll] for (int i = 0; i < 3; ++i) estimate = estimate * (1.5f - (x * 0.5f) * (estimate * estimate));
  return estimate;
}

// atan2 for a sine that is not negative, within 0.002. It measures along a diamond, and corrects.
float AngleOf(float cosine, float sine) {
  precise float along = cosine * Reciprocal((abs(cosine) + sine) + 1e-6f);
  precise float rest = 1.0f - abs(along);
  precise float bulge = 0.571f + (abs(along) * rest) * 0.99f;
  precise float angle = (1.0f - along) * 1.5707964f + (along * rest) * (rest - abs(along)) * bulge;
  return angle;
}

#endif

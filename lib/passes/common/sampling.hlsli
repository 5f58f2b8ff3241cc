// Reading textures. Positions are in pixels, with centres at +0.5. sampling-inl.h is the C++ side.
#ifndef SAMPLING_HLSLI
#define SAMPLING_HLSLI

static const float PI = 3.14159265f;

#define DEFINE_SAMPLING(Texel)                                                        \
  int2 SizeOf(Texture2D<Texel> image) {                                               \
    uint width, height;                                                               \
    image.GetDimensions(width, height);                                               \
    return int2(width, height);                                                       \
  }                                                                                   \
                                                                                      \
  Texel LoadClamped(Texture2D<Texel> image, int2 pixel) {                             \
    return image[clamp(pixel, int2(0, 0), SizeOf(image) - 1)];                        \
  }                                                                                   \
                                                                                      \
  /* Written out, because a sampler's weights have only 8 bits. */                    \
  Texel Bilinear(Texture2D<Texel> image, float2 position) {                           \
    float2 corner = floor(position - 0.5f);                                           \
    float2 share = position - 0.5f - corner;                                          \
    int2 p = int2(corner);                                                            \
    Texel top = lerp(LoadClamped(image, p), LoadClamped(image, p + int2(1, 0)), share.x); \
    Texel bottom = lerp(LoadClamped(image, p + int2(0, 1)), LoadClamped(image, p + 1), share.x); \
    return lerp(top, bottom, share.y);                                                \
  }

DEFINE_SAMPLING(float)
DEFINE_SAMPLING(float2)
DEFINE_SAMPLING(float4)

#endif

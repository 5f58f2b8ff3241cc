// Takes small bright lights out of the picture, and makes sprites of them.
#include "constants.hlsli"
#include "realtime/texels.hlsli"

Texture2D<float4> colour : register(t0);

#ifdef STAGE_dim
Texture2D<float> cocs : register(t1);
RWTexture2D<float4> dimmed : register(u0);
RWTexture2D<float> light_cocs : register(u1);  // 0 where there is no highlight.

float LightAt(int2 pixel) { return Light(LoadClamped(colour, pixel)); }

// The second brightest on a ring around the pixel, so that one other light does not count. It stops
// once that reaches `enough`.
float Surroundings(int2 pixel, float enough) {
  float first = 0.0f, second = 0.0f;
  for (int i = 0; i < 8 && second < enough; ++i) {
    float light = LightAt(pixel + kCompass[i] * (i < 4 ? k.ring : k.ring * 3 / 4));
    second = max(second, min(first, light));
    first = max(first, light);
  }
  return second;
}

// The rim of a filtered light can have the depth of what lies behind it.
float CocOfLight(int2 pixel, float light) {
  precise float brightest = light * kRimContrast;
  int2 core = pixel;
  for (int i = 0; i < 8; ++i) {
    float neighbour = LightAt(pixel + kCompass[i]);
    if (neighbour > brightest) core = pixel + kCompass[i];
    brightest = max(brightest, neighbour);
  }
  return LoadClamped(cocs, core);
}

[numthreads(GROUP_X, GROUP_Y, 1)]
void dim(uint3 id : SV_DispatchThreadID) {
  int2 pixel = int2(id.xy);
  float4 seen = LoadClamped(colour, pixel);
  float coc = LoadClamped(cocs, pixel), light = Light(seen), excess = 0.0f, its_coc = 0.0f;
  if (abs(coc) > kSpriteRamp.x) {
    float contrast = k.highlight_contrast + kFaintestDisc * coc * coc;
    float level = Surroundings(pixel, light / contrast);
    excess = saturate(light / (level * contrast + kTiny) - 1.0f) * saturate(1.0f - level / (light + kTiny));
  }
  if (excess > 0.0f) {
    its_coc = CocOfLight(pixel, light);
    excess *= Ramp(min(abs(coc), abs(its_coc)), kSpriteRamp);
  }
  dimmed[pixel] = float4(seen.rgb * (1.0f - excess), seen.a);
  light_cocs[pixel] = excess > 0.0f ? its_coc : 0.0f;
}
#endif

#ifdef STAGE_sprites
Texture2D<float4> dimmed : register(t1);
Texture2D<float> light_cocs : register(t2);
RWTexture2D<float4> lights : register(u0);
RWTexture2D<float4> shapes : register(u1);

// A sprite has the energy, the centre and the spread of the discs that it stands for.
[numthreads(GROUP_X, GROUP_Y, 1)]
void sprites(uint3 id : SV_DispatchThreadID) {
  float4 energy = 0.0f, moments = 0.0f;
  float2 cocs = 0.0f;
  for (int i = 0; i < kSpriteCell * kSpriteCell; ++i) {
    float2 place = float2(i % kSpriteCell, i / kSpriteCell);
    int2 pixel = int2(id.xy) * kSpriteCell + int2(place);
    float coc = LoadClamped(light_cocs, pixel);
    if (coc == 0.0f || any(pixel >= SizeOf(colour))) continue;
    float4 excess = colour[pixel] - dimmed[pixel];
    energy += excess;
    moments += float4(place, dot(place, place), 1.0f) * Light(excess);
    cocs += float2(coc, abs(coc)) * Light(excess);
  }
  float4 light = 0.0f, shape = 0.0f;
  if (moments.w > kTiny) {
    float2 centre = moments.xy / moments.w;
    float radius = cocs.y / moments.w;
    float spread = 0.5f * max(moments.z / moments.w - dot(centre, centre), 0.0f) + kLeastVariance;
    // The edge is measured in radii of the shape's corners, and its sides are nearer than those.
    float variance = min(spread * kPi / k.aperture_area, 0.5f * radius * radius);
    float area = k.aperture_area * radius * radius / (k.stretch.x * k.stretch.y);
    light = float4(energy.rgb / area, sqrt(radius * radius - variance));
    shape = float4(centre, cocs.x < 0.0f ? -radius : radius, sqrt(kSmoothstepSpread * variance));
  }
  lights[id.xy] = light;
  shapes[id.xy] = shape;
}
#endif

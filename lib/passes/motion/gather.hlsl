// motion.gather. Each pixel averages the frame along its own velocity: the open time is cut into
// steps, and the middle of each step is read and weighted by the light that the step lets in.
#include "constants.hlsli"
#include "motion/streaks.hlsli"

Texture2D<float4> colour : register(t0);
Texture2D<float2> velocity : register(t1);
Texture2D<float> shutter : register(t2);
RWTexture2D<float4> result : register(u0);

[numthreads(GROUP_X, GROUP_Y, 1)]
void gather(uint3 id : SV_DispatchThreadID) {
  int2 pixel = int2(id.xy);
  float2 v = LoadVelocity(velocity, pixel);
  float speed = length(v);
  if (speed == 0.0f) {
    result[pixel] = colour[pixel];
    return;
  }
  float opens = RowOpens(pixel.y) * Shortening(speed);
  float duration = k.duration * Shortening(speed);

  // The count need not be whole. The last step is then a short one, and nothing jumps as it grows.
  float steps = clamp(speed * duration, k.fewest_steps, k.most_steps);
  float4 sum = 0.0f;
  float from = 0.0f;
  float light = 0.0f;
  for (float j = 1.0f; from < 1.0f; ++j) {
    float to = j < steps ? j / steps : 1.0f;
    float time = opens + 0.5f * (from + to) * duration;
    float light_after = LightBy(shutter, to);
    if (light_after > light) sum += BilinearAround(colour, pixel, v * time) * (light_after - light);
    from = to;
    light = light_after;
  }
  result[pixel] = sum;
}

// From planes of floats to canvases.

const NOT_FINITE = 0xffff00ff;  // Magenta.
const pack = (red, green, blue) => 0xff000000 | (blue << 16) | (green << 8) | red;
const compress = (light) => (light > 0 ? 1 - 1 / (1 + light) : 0);

const SRGB_STEPS = 8191;
const SRGB = Uint8Array.from({length: SRGB_STEPS + 1}, (_, i) => {
  const light = i / SRGB_STEPS;
  return Math.round(255 * (light <= 0.0031308 ? 12.92 * light : 1.055 * light ** (1 / 2.4) - 0.055));
});

// 256 packed colours that run evenly through `stops`.
function ramp(stops) {
  return Uint32Array.from({length: 256}, (_, i) => {
    const place = (i / 255) * (stops.length - 1);
    const step = Math.min(Math.floor(place), stops.length - 2);
    return pack(...stops[step].map((from, c) => from + (stops[step + 1][c] - from) * (place - step)));
  });
}

const SIGNED_RAMP = ramp([[170, 215, 255], [40, 110, 220], [0, 0, 0], [225, 100, 30], [255, 225, 160]]);

function paint({width, height}, colourAt) {
  const image = new ImageData(width, height);
  const pixels = new Uint32Array(image.data.buffer);
  for (let i = 0; i < pixels.length; i++) pixels[i] = colourAt(i);
  const canvas = html('canvas', {width, height});
  canvas.getContext('2d').putImageData(image, 0, 0);
  return canvas;
}

function paintColour(picture, gain, compressed) {
  const [red, green, blue] = picture.planes;
  const shown = (light) =>
    SRGB[(SRGB_STEPS * (compressed ? compress(light * gain) : clamp(light * gain, 0, 1)) + 0.5) | 0];
  return paint(picture, (i) => (Number.isFinite(red[i] + green[i] + blue[i]) ?
    pack(shown(red[i]), shown(green[i]), shown(blue[i])) : NOT_FINITE));
}

function paintMap(picture, map, colours, place) {
  return paint(picture, (i) =>
    (Number.isNaN(map[i]) ? NOT_FINITE : colours[Math.round(255 * clamp(place(map[i]), 0, 1))]));
}

// For each pixel, `combine` of the three tone-mapped differences.
function differenceMap(reference, test, combine) {
  const step = (c, i) => compress(test.planes[c][i]) - compress(reference.planes[c][i]);
  return reference.planes[0].map((_, i) => combine(step(0, i), step(1, i), step(2, i)));
}

// Square roots spread the small errors, which are most of them, over the colours.
const errorMap = (reference, test) =>
  differenceMap(reference, test, (r, g, b) => Math.sqrt(2 * Math.sqrt((r * r + g * g + b * b) / 3)));
const signedMap = (reference, test) =>
  differenceMap(reference, test, (r, g, b) => Math.sign(r + g + b) * Math.sqrt(Math.abs(r + g + b)));

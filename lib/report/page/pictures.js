// Unpacks what report/packed_picture.cpp wrote into planes of floats.

const pageIsWhole = new Promise((resolve) => addEventListener('DOMContentLoaded', resolve));

async function inflate(base64) {
  const text = atob(base64);
  const packed = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) packed[i] = text.charCodeAt(i);
  const stream = new Response(packed).body.pipeThrough(new DecompressionStream('deflate'));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

function undoPrediction(planes, width, bytes) {
  const bits = new Uint32Array(planes.length / bytes);
  let rise = 0;
  for (let i = 0; i < bits.length; i++) {
    let folded = 0;
    for (let b = 0; b < bytes; b++) folded |= planes[b * bits.length + i] << (8 * b);
    rise = (rise + ((folded >>> 1) ^ -(folded & 1))) | 0;
    bits[i] = (rise << (32 - 8 * bytes)) + (i >= width ? bits[i - width] : 0);
  }
  return new Float32Array(bits.buffer);
}

async function unpack(index) {
  // An element that nothing follows yet may be only partly read.
  if (!byId(`picture-${index}`)?.nextSibling) await pageIsWhole;
  const element = byId(`picture-${index}`);
  const [width, height, channels, reduction, bytes] =
    ['width', 'height', 'channels', 'reduction', 'bytes'].map((key) => Number(element.dataset[key]));
  const values = undoPrediction(await inflate(element.textContent), width, bytes);
  const size = width * height;
  const planes = Array.from({length: channels}, (_, c) => values.subarray(c * size, (c + 1) * size));
  return {width, height, reduction, planes, digits: {2: 3, 3: 5, 4: 7}[bytes]};
}

// The pictures used last, oldest first: enough to play a sequence without unpacking it again.
const MOST_UNPACKED_PIXELS = 4e7;
const unpacked = new Map();

async function loadPicture(index) {
  if (index < 0) return null;
  const picture = unpacked.get(index) ?? await unpack(index);
  unpacked.delete(index);
  unpacked.set(index, picture);
  if (unpacked.size * picture.width * picture.height > MOST_UNPACKED_PIXELS) {
    unpacked.delete(unpacked.keys().next().value);
  }
  return picture;
}

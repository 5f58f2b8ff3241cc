// Elements and numbers. Names from files only ever become text nodes, never markup.

const byId = (id) => document.getElementById(id);

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

const html = (tag, attributes = {}, ...children) =>
  filled(document.createElement(tag), attributes, children);

// Asked of the parser, so that the page holds no web address at all.
const SVG_NAMESPACE = new DOMParser().parseFromString('<svg></svg>', 'text/html')
  .querySelector('svg').namespaceURI;
const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS(SVG_NAMESPACE, tag), attributes, children);

function digits(value, count) {
  if (value === 0 || !Number.isFinite(value)) return String(value).replace('Infinity', 'inf');
  const size = Math.abs(value);
  if (size < 1e-4 || size >= 1e6) return value.toExponential(count - 1);
  return size >= 10 ** count ? value.toFixed(0) : value.toPrecision(count);
}

const FORMATS = {
  error: (value) => (value === 0 || value >= 1e-4 && value < 10 ? value.toFixed(4) : digits(value, 2)),
  number: (value) => digits(value, 4),
  integer: (value) => value.toLocaleString('en'),
  seconds: (value) => (value < 1 ? `${digits(value * 1e3, 3)} ms` : `${digits(value, 3)} s`),
  bytes: (value) => (value < 1e9 ? `${digits(value / 1e6, 3)} MB` : `${digits(value / 1e9, 3)} GB`),
  share: (value) => `${digits(value * 100, 3)}%`,
};

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

// The pictures of one row: wipe, flip, heat map, zoom and pixel values.

const VALUES_FROM_ZOOM = 64;  // Screen pixels for each picture pixel.

class Viewer {
  mode = 'wipe';
  side = 'test';  // The one that flip shows.
  wipe = 0.5;     // As a share of the stage's width.
  stops = 0;
  compressed = false;
  pictures = {};
  layers = new Map();  // Painted canvases, by name.
  camera = null;       // Zoom and the picture's point at the centre; null fits the stage.
  pointer = null;
  requests = 0;

  constructor(canvas, labels, heatColours) {
    Object.assign(this, {canvas, labels, heatRamp: ramp(heatColours)});
    new ResizeObserver(() => this.draw()).observe(canvas);
    canvas.addEventListener('pointerdown', (event) => this.press(event));
    canvas.addEventListener('pointermove', (event) => this.move(event));
    canvas.addEventListener('dblclick', () => this.set({camera: null}));
    canvas.addEventListener('wheel', (event) => {
      event.preventDefault();
      this.zoomBy(2 ** (-clamp(event.deltaY, -100, 100) / 250), event.offsetX, event.offsetY);
    }, {passive: false});
  }

  async show(view, name) {
    const request = ++this.requests;
    const [reference, test, heat] =
      await Promise.all(['reference', 'test', 'heat'].map((key) => loadPicture(view?.[key] ?? -1)));
    if (request !== this.requests) return;
    const before = this.picture;
    this.pictures = {reference, test, heat};
    // The zoom stays from row to row, so that one spot can be followed down the table.
    if (before?.width !== this.picture?.width || before?.height !== this.picture?.height) {
      Object.assign(this, {camera: null, pointer: null});
    }
    this.layers.clear();
    this.set({name});
  }

  set(changes) {
    if ('stops' in changes || 'compressed' in changes) this.layers.clear();
    Object.assign(this, changes);
    this.draw();
  }

  get picture() { return this.pictures.test ?? this.pictures.reference; }

  get comparable() {
    const {reference, test} = this.pictures;
    return Boolean(reference && test) && reference.width === test.width && reference.height === test.height;
  }

  get heat() {
    const {reference, test, heat} = this.pictures;
    return heat?.planes[0] ?? errorMap(reference, test);
  }

  get view() {
    const {width, height} = this.picture;
    const zoom = Math.min(this.canvas.clientWidth / width, this.canvas.clientHeight / height);
    return this.camera ?? {zoom, x: width / 2, y: height / 2};
  }

  // What is left of the wipe and what is right of it; or the one layer that is shown.
  get shown() {
    const present = ['reference', 'test'].filter((side) => this.pictures[side]);
    if (present.length < 2) return present;
    if (this.mode === 'flip') return [this.side];
    return this.mode === 'wipe' || !this.comparable ? present : [this.mode];
  }

  toPicture(x, y) {
    const {view, canvas} = this;
    return {x: view.x + (x - canvas.clientWidth / 2) / view.zoom,
            y: view.y + (y - canvas.clientHeight / 2) / view.zoom};
  }

  zoomBy(factor, x = this.canvas.clientWidth / 2, y = this.canvas.clientHeight / 2) {
    if (!this.picture) return;
    const {view} = this;
    const pivot = this.toPicture(x, y);
    const zoom = clamp(view.zoom * factor, 0.05, 256);
    const kept = view.zoom / zoom;
    this.set({camera: {zoom, x: pivot.x + (view.x - pivot.x) * kept, y: pivot.y + (view.y - pivot.y) * kept}});
  }

  panBy(x, y) {
    if (!this.picture) return;
    const {view} = this;
    this.set({camera: {zoom: view.zoom, x: view.x + x / view.zoom, y: view.y + y / view.zoom}});
  }

  showWorst() {
    if (!this.comparable) return;
    const {heat, picture: {width}} = this;
    const worst = heat.reduce((best, value, i) => (value > heat[best] ? i : best), 0);
    const pointer = {x: worst % width, y: Math.floor(worst / width)};
    const camera = {zoom: 1.25 * VALUES_FROM_ZOOM, x: pointer.x + 0.5, y: pointer.y + 0.5};
    this.set({pointer, camera, wipe: 0.5 - camera.zoom / 2 / this.canvas.clientWidth});
  }

  isOnWipe(x) { return this.shown.length === 2 && Math.abs(x - this.wipe * this.canvas.clientWidth) < 12; }

  press(event) {
    this.canvas.setPointerCapture(event.pointerId);
    this.wiping = this.isOnWipe(event.offsetX);
  }

  move({offsetX, offsetY, movementX, movementY, buttons}) {
    if (!this.picture) return;
    if (buttons && this.wiping) this.wipe = clamp(offsetX / this.canvas.clientWidth, 0, 1);
    if (buttons && !this.wiping) this.panBy(-movementX, -movementY);
    this.canvas.style.cursor = this.isOnWipe(offsetX) ? 'ew-resize' : 'crosshair';
    const {x, y} = this.toPicture(offsetX, offsetY);
    this.set({pointer: {x: Math.floor(x), y: Math.floor(y)}});
  }

  paintLayer(name) {
    const {reference, test} = this.pictures;
    const gain = 2 ** this.stops;
    if (name === 'heat') return paintMap(test, this.heat, this.heatRamp, (value) => value * Math.sqrt(gain));
    if (name !== 'signed') return paintColour(this.pictures[name], gain, this.compressed);
    return paintMap(test, signedMap(reference, test), SIGNED_RAMP, (value) => (1 + value * Math.sqrt(gain)) / 2);
  }

  draw() {
    const {canvas, shown} = this;
    const {clientWidth: width, clientHeight: height} = canvas;
    canvas.width = width * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    const context = canvas.getContext('2d');
    context.scale(devicePixelRatio, devicePixelRatio);
    const edges = shown.length === 2 ? [0, Math.round(this.wipe * width), width] : [0, width];
    shown.forEach((name, i) => {
      context.save();
      context.beginPath();
      context.rect(edges[i], 0, edges[i + 1] - edges[i], height);
      context.clip();
      this.drawLayer(context, name);
      context.restore();
    });
    if (shown.length === 2) this.drawWipe(context, edges[1], height);
    byId('left-label').textContent = shown.length ? this.labelOf(shown[0]) : 'No picture';
    byId('right-label').textContent = shown.length === 2 ? this.labelOf(shown[1]) : '';
    byId('readout').textContent = this.picture ? this.readout() : '';
  }

  labelOf(layer) {
    const test = this.labels.test || this.name;
    return {reference: this.labels.reference, test, heat: 'Heat map',
            signed: `Orange: ${test} is lighter. Blue: darker`}[layer];
  }

  drawLayer(context, name) {
    if (!this.layers.has(name)) this.layers.set(name, this.paintLayer(name));
    const layer = this.layers.get(name);
    const {zoom} = this.view;
    const corner = this.toPicture(0, 0);
    context.translate(-corner.x * zoom, -corner.y * zoom);
    context.imageSmoothingEnabled = zoom * devicePixelRatio < 2;
    context.imageSmoothingQuality = 'high';
    context.drawImage(layer, 0, 0, layer.width * zoom, layer.height * zoom);
    if (zoom >= VALUES_FROM_ZOOM) this.drawValues(context, this.pictures[name] ?? this.picture, corner);
  }

  drawValues(context, picture, corner) {
    const {zoom} = this.view;
    const end = this.toPicture(this.canvas.clientWidth, this.canvas.clientHeight);
    Object.assign(context, {font: '11px monospace', textAlign: 'center', strokeStyle: '#8884'});
    for (let y = Math.max(0, Math.floor(corner.y)); y < Math.min(end.y, picture.height); y++) {
      for (let x = Math.max(0, Math.floor(corner.x)); x < Math.min(end.x, picture.width); x++) {
        const [middleX, middleY] = [(x + 0.5) * zoom, (y + 0.5) * zoom];
        context.strokeRect(x * zoom, y * zoom, zoom, zoom);
        context.fillStyle = '#000a';
        context.fillRect(middleX - 29, middleY - 21, 58, 42);
        ['#ffa8a0', '#9fe8b0', '#a8ccff'].forEach((colour, c) => {
          context.fillStyle = colour;
          const value = picture.planes[c][y * picture.width + x];
          context.fillText(digits(value, Math.min(picture.digits, 4)), middleX, middleY + 13 * c - 9, 54);
        });
      }
    }
  }

  drawWipe(context, x, height) {
    Object.assign(context, {fillStyle: '#fff', shadowColor: '#000', shadowBlur: 4});
    context.fillRect(x - 0.5, 0, 1, height);
    context.beginPath();
    context.roundRect(x - 4, height - 52, 8, 36, 4);
    context.fill();
  }

  readout() {
    const {reduction, width, height} = this.picture;
    const parts = [`${Math.round((100 * this.view.zoom) / reduction)}%`];
    if (reduction > 1) parts.push(`stored at 1/${reduction} size`);
    const {x, y} = this.pointer ?? {x: -1, y: -1};
    if (x < 0 || y < 0 || x >= width || y >= height) return parts.join('   ');
    parts.push(`(${x * reduction}, ${y * reduction})`);
    for (const [side, picture] of Object.entries(this.pictures)) {
      if (!picture || x >= picture.width || y >= picture.height) continue;
      const values = picture.planes.map((plane) => digits(plane[y * picture.width + x], picture.digits));
      parts.push(`${this.labelOf(side)}: ${values.join(' ')}`);
    }
    return parts.join('   ');
  }
}

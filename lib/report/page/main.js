// Joins the table, the viewer and the plots, and gives every control a key.

const report = JSON.parse(byId('data').textContent);
const viewer = new Viewer(byId('canvas'), report.labels, report.heatColours);
const table = new Table(document.querySelector('table'), report, selectRow);
let frame = 0;
let playing = null;  // A token for the loop that is playing.

function showVerdict() {
  const judged = report.rows.filter((row) => row.status !== 'none');
  const bad = judged.filter((row) => row.status !== 'passed').length;
  const badge = byId('verdict');
  badge.hidden = judged.length === 0;
  badge.classList.add(bad ? 'failed' : 'passed');
  badge.textContent = bad ? `${bad} of ${judged.length} failed` : `${judged.length} passed`;
  byId('facts').textContent = report.facts.join(' \u00b7 ');
}

function selectRow(row) {
  if (!row) return undefined;
  table.select(row);
  byId('row-name').textContent = row.name;
  byId('messages').className = row.status;
  byId('messages').replaceChildren(...row.messages.map((message) => html('li', {}, message)));
  byId('playback').hidden = row.views.length < 2;
  byId('frame').max = row.views.length - 1;
  plotErrorAgainstTime(byId('plot'), table.visible, row, selectRow);
  return showFrame(frame);
}

function stepRow(step) {
  return selectRow(table.visible[table.visible.indexOf(table.selected) + step]);
}

function showFrame(index) {
  const row = table.selected;
  const count = Math.max(row.views.length, 1);
  frame = (index + count) % count;
  byId('frame').value = frame;
  byId('frame-number').value = report.firstFrame + frame;
  plotSeries(byId('series'), row, report.columns, frame);
  return viewer.show(row.views[frame], row.name);
}

async function togglePlaying() {
  const token = playing = playing || table.selected.views.length < 2 ? null : {};
  byId('play').textContent = playing ? 'Pause' : 'Play';
  while (token && token === playing) {
    const tick = new Promise((resolve) => setTimeout(resolve, 1000 / report.fps));
    await Promise.all([showFrame(frame + 1), tick]);
  }
}

function setView(changes) {
  viewer.set(changes);
  for (const button of byId('modes').children) button.ariaPressed = button.dataset.mode === viewer.mode;
  byId('exposure').value = viewer.stops;
  byId('stops').value = `${viewer.stops > 0 ? '+' : ''}${viewer.stops}`;
  byId('compress').checked = viewer.compressed;
}

// Choosing flip again turns to the other picture.
function setMode(mode) {
  const turn = mode === 'flip' && viewer.mode === 'flip' && viewer.side === 'test';
  setView({mode, side: turn ? 'reference' : 'test'});
}

const moveWipe = (step) => setView({mode: 'wipe', wipe: clamp(viewer.wipe + step, 0, 1)});
const expose = (step) => setView({stops: clamp(viewer.stops + step, -10, 10)});
const pan = (x, y) => () => viewer.panBy(80 * x, 80 * y);

// Each entry: its help, then its keys and what they do.
const KEYS = [
  ['Previous or next row', {ArrowUp: () => stepRow(-1), ArrowDown: () => stepRow(1)}],
  ['Wipe, flip, heat map, lighter / darker',
    {1: () => setMode('wipe'), 2: () => setMode('flip'), 3: () => setMode('heat'), 4: () => setMode('signed')}],
  ['Flip between the pictures', {' ': () => setMode('flip')}],
  ['Move the wipe', {ArrowLeft: () => moveWipe(-0.04), ArrowRight: () => moveWipe(0.04)}],
  ['Zoom in, out, to fit', {'+': () => viewer.zoomBy(2), '-': () => viewer.zoomBy(0.5), 0: () => setView({camera: null})}],
  ['Pan', {h: pan(-1, 0), j: pan(0, 1), k: pan(0, -1), l: pan(1, 0)}],
  ['Go to the worst pixel', {w: () => viewer.showWorst()}],
  ['Exposure', {'[': () => expose(-1), ']': () => expose(1)}],
  ['Compress highlights', {c: () => setView({compressed: !viewer.compressed})}],
  ['Previous frame, next frame, play', {',': () => showFrame(frame - 1), '.': () => showFrame(frame + 1), p: togglePlaying}],
  ['Filter rows', {'/': () => byId('filter').focus()}],
  ['This list', {'?': () => byId('keys').showModal()}],
];
const ACTIONS = Object.assign({'=': () => viewer.zoomBy(2)}, ...KEYS.map(([, actions]) => actions));
const KEY_NAMES = {ArrowUp: '\u2191', ArrowDown: '\u2193', ArrowLeft: '\u2190', ArrowRight: '\u2192', ' ': 'Space'};

function onKey(event) {
  const typing = event.target === byId('filter') && !['ArrowUp', 'ArrowDown'].includes(event.key);
  if (typing && event.key === 'Enter') byId('filter').blur();
  if (typing || event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(ACTIONS, event.key)) return;
  event.preventDefault();
  ACTIONS[event.key]();
}

function connectControls() {
  addEventListener('keydown', onKey);
  for (const button of byId('modes').children) button.onclick = () => setMode(button.dataset.mode);
  byId('exposure').oninput = ({target}) => setView({stops: Number(target.value)});
  byId('compress').onchange = ACTIONS.c;
  byId('fit').onclick = ACTIONS[0];
  byId('worst').onclick = ACTIONS.w;
  byId('play').onclick = togglePlaying;
  byId('frame').oninput = ({target}) => showFrame(Number(target.value));
  byId('filter').oninput = ({target}) => {
    table.setFilter(target.value);
    selectRow(table.visible.includes(table.selected) ? table.selected : table.visible[0]);
  };
  byId('show-keys').onclick = ACTIONS['?'];
  byId('keys').onclick = () => byId('keys').close();
  byId('keys').querySelector('dl').append(...KEYS.flatMap(([help, actions]) =>
    [html('dt', {}, Object.keys(actions).map((key) => KEY_NAMES[key] ?? key).join(' ')), html('dd', {}, help)]));
}

showVerdict();
connectControls();
setView({});
selectRow(table.visible.find((row) => !row.yardstick) ?? table.visible[0]);

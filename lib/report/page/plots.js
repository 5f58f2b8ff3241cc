// Error against time for all rows, and error frame by frame for one.

const PLOT = {width: 350, left: 44, right: 342, top: 10};

function replacePlot(figure, height, parts) {
  figure.querySelector('svg')?.remove();
  figure.hidden = parts.length === 0;
  figure.append(svg('svg', {viewBox: `0 0 ${PLOT.width} ${height}`}, ...parts));
}

const rule = (kind, x1, y1, x2, y2) => svg('line', {class: kind, x1, y1, x2, y2});
const caption = (text, x, y, anchor, kind = '') => svg('text', {x, y, 'text-anchor': anchor, class: kind}, text);

// Maps the range of `values`, with a little room, onto from..to, and picks round ticks.
function logAxis(values, from, to) {
  const low = Math.log10(Math.min(...values) / 1.5);
  const high = Math.log10(Math.max(...values) * 1.5);
  const ticks = [];
  for (let power = Math.floor(low); power <= high; power += Math.ceil((high - low) / 6)) {
    for (const lead of high - low > 2.2 ? [1] : [1, 2, 5]) ticks.push(Number(`${lead}e${power}`));
  }
  return {place: (value) => from + ((Math.log10(value) - low) / (high - low)) * (to - from),
          ticks: ticks.filter((tick) => tick >= 10 ** low && tick <= 10 ** high)};
}

// The rows that no faster row beats.
function bestForTheirTime(points) {
  let least = Infinity;
  return [...points].sort((a, b) => a.seconds - b.seconds).filter(({error}) => {
    least = Math.min(least, error);
    return error === least;
  });
}

function plotErrorAgainstTime(figure, rows, selected, onSelect) {
  const bottom = 240;
  const all = rows.map((row) => ({row, error: row.figures.rmse_tonemapped, seconds: row.figures.seconds}))
    .filter(({error}) => error > 0);
  const points = all.filter(({row, seconds}) => seconds > 0 && !row.yardstick);
  if (points.length === 0 || all.length < 2) return replacePlot(figure, 0, []);
  const x = logAxis(points.map(({seconds}) => seconds), PLOT.left, PLOT.right);
  const y = logAxis(all.map(({error}) => error), bottom, PLOT.top);
  const at = ({seconds, error}) => [x.place(seconds), y.place(error)];

  const across = (kind, value) => rule(kind, PLOT.left, y.place(value), PLOT.right, y.place(value));
  const grid = [
    ...x.ticks.flatMap((tick) => [rule('grid', x.place(tick), PLOT.top, x.place(tick), bottom),
      caption(tick < 1 ? `${+(tick * 1e3).toPrecision(1)} ms` : `${tick} s`, x.place(tick), bottom + 13, 'middle')]),
    ...y.ticks.flatMap((tick) => [across('grid', tick), caption(tick, PLOT.left - 4, y.place(tick) + 3, 'end')]),
  ];
  const yardsticks = all.filter(({row}) => row.yardstick).flatMap(({row, error}) =>
    [across('yardstick', error), caption(row.name, PLOT.right, y.place(error) - 3, 'end')]);
  const front = svg('polyline', {class: 'front', points: bestForTheirTime(points).map(at).join(' ')});
  const dots = points.map((point) => {
    const [cx, cy] = at(point);
    const kind = `${point.row.status} ${point.row === selected ? 'selected' : ''}`;
    const dot = svg('circle', {cx, cy, r: 4.5, class: kind}, svg('title', {}, point.row.name));
    dot.onclick = () => onSelect(point.row);
    return dot;
  });
  const names = points.filter(({row}) => row === selected).map(at).map(([cx, cy]) =>
    (cx > PLOT.width / 2 ? caption(selected.name, cx - 9, cy + 4, 'end', 'selected') :
                           caption(selected.name, cx + 9, cy + 4, 'start', 'selected')));
  replacePlot(figure, bottom + 18, [...grid, ...yardsticks, front, ...dots, ...names]);
}

function plotSeries(figure, row, columns, frame) {
  const bottom = 100;
  const series = columns.filter(({key}) => row.series[key]?.length > 1);
  if (series.length === 0) return replacePlot(figure, 0, []);
  const most = Math.max(1e-9, ...series.flatMap(({key}) => row.series[key]));
  const x = (i) => PLOT.left + (i / (row.series[series[0].key].length - 1)) * (PLOT.right - PLOT.left);
  const y = (value) => bottom - (value / most) * (bottom - PLOT.top);
  const curves = series.flatMap(({key, title}, index) => {
    const kind = index === 0 ? 'first' : 'second';
    const points = row.series[key].flatMap((value, i) => (value === null ? [] : [[x(i), y(value)]]));
    const now = row.series[key][frame];
    return [svg('polyline', {class: kind, points: points.join(' ')}),
      caption(`${title} ${now === null ? '' : FORMATS.error(now)}`, PLOT.left + 150 * index, bottom + 14, 'start', kind)];
  });
  const grid = [0, most].flatMap((value) => [rule('grid', PLOT.left, y(value), PLOT.right, y(value)),
    caption(digits(value, 2), PLOT.left - 4, y(value) + 3, 'end')]);
  replacePlot(figure, bottom + 18, [...grid, rule('yardstick', x(frame), PLOT.top, x(frame), bottom), ...curves]);
}

// The table of results: sorted by any column, within groups, and filtered by name.

const STATUS_WORDS = {passed: 'pass', failed: 'FAIL', error: 'ERR'};

class Table {
  sort = null;  // {key, direction}; null keeps the report's own order.
  filter = '';
  elements = new Map();  // By row, in the order shown.

  constructor(element, report, onSelect) {
    const columns = report.columns.filter(({key}) => report.rows.some((row) => key in row.figures));
    Object.assign(this, {element, columns, onSelect, rows: report.rows});
    this.largest = Object.fromEntries(columns.map(({key}) =>
      [key, report.rows.reduce((most, row) => Math.max(most, row.figures[key] ?? 0), 0)]));
    this.build();
  }

  get visible() { return [...this.elements.keys()]; }

  sortBy(key) {
    this.sort = {key, direction: this.sort?.key === key ? -this.sort.direction : 1};
    this.build();
  }

  setFilter(text) {
    this.filter = text.toLowerCase();
    this.build();
  }

  select(row) {
    this.elements.get(this.selected)?.setAttribute('aria-selected', false);
    this.selected = row;
    this.elements.get(row)?.setAttribute('aria-selected', true);
    this.elements.get(row)?.scrollIntoView({block: 'nearest'});
  }

  // Rows without the figure go last, whichever the direction.
  order(a, b) {
    if (!this.sort) return 0;
    const {key, direction} = this.sort;
    if (key === 'name') return direction * a.name.localeCompare(b.name, 'en', {numeric: true});
    const [p, q] = [a.figures[key] ?? null, b.figures[key] ?? null];
    return p === null || q === null ? (p === null) - (q === null) : direction * (p - q);
  }

  build() {
    const headings = [{key: 'name', title: 'Name', help: ''}, ...this.columns].map((c) => this.heading(c));
    const rows = this.rows.filter((row) => `${row.name} ${row.status}`.toLowerCase().includes(this.filter));
    this.elements.clear();
    const groups = [...new Set(rows.map((row) => row.group))].map((group) => {
      const members = rows.filter((row) => row.group === group).sort((a, b) => this.order(a, b));
      const title = group ? [html('tr', {}, html('th', {colspan: headings.length}, group))] : [];
      return html('tbody', {}, ...title, ...members.map((row) => this.line(row)));
    });
    this.element.replaceChildren(html('thead', {}, html('tr', {}, ...headings)), ...groups);
  }

  heading({key, title, help}) {
    const heading = html('th', {title: help, tabindex: 0, scope: 'col'}, title);
    if (this.sort?.key === key) heading.ariaSort = this.sort.direction > 0 ? 'ascending' : 'descending';
    heading.onclick = () => this.sortBy(key);
    heading.onkeydown = (event) => event.key === 'Enter' && this.sortBy(key);
    return heading;
  }

  line(row) {
    const status = row.status in STATUS_WORDS ? [html('span', {class: 'status'}, STATUS_WORDS[row.status])] : [];
    const line = html('tr', {class: `row ${row.status}`, 'aria-selected': row === this.selected},
      html('td', {title: row.name}, ...status, html('span', {class: 'name'}, row.name)),
      ...this.columns.map((column) => this.cell(row.figures[column.key], column)));
    line.classList.toggle('yardstick', row.yardstick);
    line.onclick = () => this.onSelect(row);
    this.elements.set(row, line);
    return line;
  }

  cell(value, {key, format}) {
    if (value === undefined) return html('td');
    if (value === null) return html('td', {}, 'inf');
    const cell = html('td', {title: value}, FORMATS[format](value));
    if (format === 'error' && value > 0) {
      cell.className = 'bar';
      cell.style.setProperty('--share', `${Math.ceil((52 * value) / this.largest[key])}px`);
    }
    return cell;
  }
}

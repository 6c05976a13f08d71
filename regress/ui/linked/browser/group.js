// The plots of one mount. A point is an index into `rows`, the same in each of them.
const REVISION_BYTES = 64;

class Group {
  constructor(parent) {
    this.root = element("div", "linked", parent);
    this.legend = element("div", "linked-legend", this.root);
    this.grid = element("div", "linked-grid", this.root);
    this.plots = [];
    this.life = new AbortController();
    const workbench = parent.closest(".st-key-workbench");
    if (workbench) holdTabsStill(workbench, this.life.signal);
  }

  async show(payload) {
    const decoder = new TextDecoder();
    const [revision, theme] = [decoder.decode(payload.subarray(0, REVISION_BYTES)), themeOf(this.root)];
    if (revision === this.revision && theme.text === this.theme.text) return;
    delete this.root.dataset.ready;
    if (revision !== this.revision) this.load(revision, JSON.parse(decoder.decode(payload.subarray(REVISION_BYTES))));
    this.theme = theme;
    await whenDrawing(() => Promise.all(this.plots.map((plot) => plot.draw())));
    if (revision === this.revision) this.root.dataset.ready = revision;
  }

  load(revision, { plots, rows, names, columns, hints, fill, config }) {
    Object.assign(this, { revision, names, config, rows: unpack(rows, Float64Array) });
    Object.assign(this, { selected: new Uint8Array(this.rows.length), chosen: [], extra: {}, colours: null });
    this.grid.style.setProperty("--columns", Math.min(columns, plots.length));
    this.grid.classList.toggle("linked-fill", fill);
    if (plots.length !== this.plots.length || plots.some(({ name }, i) => name !== this.plots[i].name)) {
      for (const plot of this.plots) plot.remove();
      this.plots = plots.map(({ name }) => new Plot(this, name));
    }
    plots.forEach((plot, i) => this.plots[i].load(plot, new Map(hints).get(plot.name)));
    chooseTool(shared.tool);
    this.colourKey = undefined;
    this.takeMarks();
  }

  // The server's selection and colours. While a pick is unanswered its selection is out of date.
  takeMarks() {
    const marks = shared.marks.get(this.revision);
    if (!marks) return;
    const colourKey = JSON.stringify(marks.colours);
    if (colourKey !== this.colourKey) {
      this.colourKey = colourKey;
      this.colours = marks.colours && { ...marks.colours, codes: unpack(marks.colours.codes, Uint8Array) };
      for (const { legend } of [this, ...this.plots]) fillLegend(legend, this);
      for (const plot of this.plots) plot.paintPoints();
    }
    if (!shared.unanswered.length) {
      this.selected = unpack(marks.selected, Uint8Array);
      this.extra = Object.fromEntries(Object.entries(marks.extra).map(([name, at]) => [name, unpackCoordinates(at)]));
    }
    this.highlight();
  }

  highlight() {
    this.chosen = indicesWhere(this.rows.length, (i) => this.selected[i]);
    for (const plot of this.plots) plot.paintHighlights();
  }

  // Lights the points up in every plot on the page, and only then tells the server what was meant.
  pick(points, pick) {
    const rows = new Set(points.map((i) => this.rows[i]));
    for (const group of shared.groups) {
      if (pick.how === "replace") Object.assign(group, { selected: new Uint8Array(group.rows.length), extra: {} });
      group.rows.forEach((row, i) => rows.has(row) && (group.selected[i] = pick.how !== "remove"));
      group.highlight();
    }
    // Streamlit drops a message that another overtakes, so each one repeats those still unanswered.
    const earlier = pick.how === "replace" ? [] : shared.unanswered;
    const picks = (shared.unanswered = [...earlier, { ...pick, stamp: `browser-${Math.random()}` }]);
    requestAnimationFrame(() => setTimeout(() => this.send(picks)));
  }

  hover(point, under) {
    for (const plot of this.plots) plot.point(point, plot === under);
  }

  nameOf(point) {
    return this.names?.[point] ?? String(this.rows[point]);
  }

  colourOf(point) {
    return this.colours?.palette[this.colours.codes[point]];
  }

  remove() {
    shared.groups.delete(this);
    this.life.abort();
    for (const plot of this.plots) plot.remove();
    this.root.remove();
    if (!shared.groups.size) shared.unanswered = [];
  }
}

const CROWD = 500;

// One plotly figure, with its rows painted beneath it and the selected ones above.
class Plot {
  constructor(group, name) {
    Object.assign(this, { group, name, drawing: Promise.resolve() }, buildFrame(this, group.grid));
    this.frame.dataset.plot = name;
    listenTo(this);
    this.observer = new ResizeObserver(() => {
      const { clientWidth, clientHeight } = this.stage;
      if (this.size && (clientWidth !== this.size.width || clientHeight !== this.size.height)) this.draw();
    });
    this.observer.observe(this.stage);
  }

  load({ title, note, figure, points, description }, hint) {
    Object.assign(this, { figure, ranges: null, pixels: null });
    this.points = points && { ...points, ...unpackCoordinates(points), drawn: unpack(points.drawn, Uint8Array) };
    this.title.textContent = title;
    this.note.textContent = note;
    this.hint.textContent = hint ?? "";
    this.stage.ariaLabel = description;
    this.frame.style.setProperty("--height", `${figure.layout.height}px`);
    this.frame.classList.toggle("linked-empty", !points);
    this.frame.classList.remove("linked-zoomed");
  }

  // One drawing at a time, so that the last one asked for is the one that stays.
  draw() {
    return (this.drawing = this.drawing.catch(reportError).then(async () => {
      this.size = { width: this.stage.clientWidth, height: this.stage.clientHeight };
      if (!this.size.width || !this.size.height) return;
      const { points, ranges, group } = this;
      const enlarged = this.frame.matches(":popover-open");
      this.scale = enlarged ? Math.max(Math.min(this.size.width / 750, this.size.height / 460), 1) : 1;
      const place = { ...this.size, scale: this.scale, theme: group.theme, ranges, crowded: group.rows.length > CROWD };
      const { data, layout } = fittedFigure(this.figure, place);
      await Plotly.react(this.graph, data, layout, { ...group.config, staticPlot: true, responsive: false });
      if (points !== this.points) return;
      this.axes = points && axesOf(this.graph);
      this.pixels = points && this.axes.pixels(points);
      this.paintPoints();
      this.paintHighlights();
    }));
  }

  rowTrace() {
    const { x, y, drawn, marker } = this.points;
    const rows = indicesWhere(x.length, (i) => drawn[i]);
    const color = this.group.colours ? rows.map((i) => this.group.colourOf(i)) : marker.color;
    const position = { x: rows.map((i) => x[i]), y: rows.map((i) => y[i]) };
    return { type: "scatter", mode: "markers", meta: "rows", ...position, marker: { ...marker, color } };
  }

  paintPoints() {
    if (!this.pixels) return;
    const { group, pixels, axes } = this;
    const { marker, drawn, prominent } = this.points;
    const colourOf = (i) => group.colourOf(i) ?? marker.color;
    // A density has no colours, and blurs when magnified: then the sample that came with it is shown too.
    const wanted = (i) => drawn[i] || group.colours || this.ranges;
    this.visible = indicesWhere(drawn.length, (i) => wanted(i) && this.inView(i));
    const context = freshContext(this.pointLayer, this.size.width, this.size.height, axes.area);
    context.globalAlpha = group.colours ? Math.max(marker.opacity, 0.7) : marker.opacity;
    const paint = this.visible.length > MOST_DISCS ? stampDiscs : paintDiscs;
    paint(context, pixels, this.visible, (marker.size / 2) * this.scale, colourOf);
    context.globalAlpha = 1;
    paintDiscs(context, pixels, prominent, 4 * this.scale, colourOf);
    this.frame.classList.toggle("linked-coloured", Boolean(group.colours));
  }

  paintHighlights() {
    if (!this.pixels) return;
    const { group, pixels, axes, scale } = this;
    const chosen = group.chosen.filter((i) => this.inView(i));
    const extra = axes.pixels(group.extra[this.name] ?? { x: [], y: [] });
    const count = chosen.length + extra.x.length;
    this.highlightLayer.hidden = !count; // an empty layer would still be copied to the screen
    const context = freshContext(this.highlightLayer, this.size.width, this.size.height, axes.area);
    const radius = (count <= 50 ? 5.5 : this.points.marker.size / 2 + 0.5) * scale;
    const paint = (points, indices, colourOf) =>
      count > MOST_DISCS
        ? paintSquares(context, points, indices, Math.round(3 * scale), colourOf)
        : paintDiscs(context, points, indices, radius, colourOf, count <= 300 ? group.theme.text : null);
    if (!group.colours || count <= MOST_DISCS) paint(extra, extra.x.keys(), () => HIGHLIGHT);
    paint(pixels, chosen, (i) => group.colourOf(i) ?? HIGHLIGHT);
    if (count <= MOST_NAMED) this.nameHighlights(context, chosen);
    this.frame.classList.toggle("linked-selecting", group.chosen.length + extra.x.length > 0);
    this.frame.dataset.highlighted = count;
  }

  nameHighlights(context, chosen) {
    const named = chosen.filter((i) => !this.points.labelled.includes(i)).map((i) => [i, this.group.nameOf(i)]);
    if (!named.length) return;
    const corner = this.stage.getBoundingClientRect();
    const taken = [...this.graph.querySelectorAll(".textpoint text")].map((label) => {
      const { left, top, width, height } = label.getBoundingClientRect();
      return { left: left - corner.left, top: top - corner.top, width, height };
    });
    const setting = { area: this.axes.area, size: 14 * this.scale, theme: this.group.theme, taken };
    paintNames(context, this.pixels, named, setting);
  }

  inView(i) {
    return encloses(this.axes.area, { left: this.pixels.x[i], top: this.pixels.y[i] });
  }

  // A ring round the point, and in the plot under the pointer its name and values.
  point(i, described) {
    this.ring.hidden = i < 0 || !this.pixels || !this.inView(i);
    this.tip.hidden = this.ring.hidden || !described;
    if (this.ring.hidden) return;
    const [x, y] = [this.pixels.x[i], this.pixels.y[i]];
    this.ring.style.translate = `${x}px ${y}px`;
    if (!described) return;
    const { group, points } = this;
    const { xaxis, yaxis } = this.figure.layout;
    const lines = [
      group.names ? group.nameOf(i) : `Row ${group.nameOf(i)}`,
      `${points.titles[0]}: ${formatted(points.x[i], xaxis)}`,
      `${points.titles[1]}: ${formatted(points.y[i], yaxis)}`,
    ];
    if (group.colours) lines.push(`${group.colours.column}: ${group.colours.labels[group.colours.codes[i]]}`);
    showTip(this, lines, x, y);
  }

  // To the box between two corners, or with none, back to the whole plot.
  zoom(box) {
    const ranges = box && [0, 1].map((axis) => box.map((corner) => corner[axis]).sort((a, b) => a - b));
    if (ranges ? ranges.some(([low, high]) => low === high) : !this.ranges) return;
    this.ranges = ranges;
    this.frame.classList.toggle("linked-zoomed", Boolean(ranges));
    this.draw();
  }

  save() {
    const { data, layout } = structuredClone(this.figure);
    if (this.ranges) [layout.xaxis.range, layout.yaxis.range] = this.ranges;
    const picture = { data: [this.rowTrace(), ...data], layout: { ...layout, paper_bgcolor: "white" } };
    Plotly.downloadImage(picture, { filename: this.name, width: 720, height: 480, scale: 2.5 });
  }

  remove() {
    this.observer.disconnect();
    purge(this.graph);
    this.frame.remove();
  }
}

// A figure from the server, fitted to its place on the page.
function themeOf(node) {
  const style = getComputedStyle(node);
  const value = (name) => style.getPropertyValue(`--st-${name}`).trim();
  return { text: value("text-color"), background: value("background-color"), font: value("font") };
}

// The title and the note stand in the frame's heading instead. `scale` enlarges all that is drawn.
function fittedFigure(figure, { width, height, scale, theme, ranges, crowded }) {
  const { data, layout } = structuredClone(figure);
  enlarge(data, scale);
  enlarge(layout, scale);
  Object.assign(layout, { width, height, title: { text: "" } });
  layout.font = { ...layout.font, color: theme.text, family: theme.font };
  layout.annotations = layout.annotations?.filter((note) => note.name !== "note");
  // Wide enough for most ticks, which spares plotly a second pass to find its margins.
  // The top has room for a name above the highest point.
  layout.margin = { l: 56 * scale, r: 20 * scale, t: 14 * scale, b: 46 * scale };
  if (ranges) [layout.xaxis.range, layout.yaxis.range] = ranges;
  for (const trace of data) if (trace.meta === "labels") trace.cliponaxis = Boolean(ranges);
  // An outline in the background's colour keeps the smoother visible over dense points.
  const rim = (trace) => ({ ...trace, meta: "rim", line: { color: theme.background, width: 2 * trace.line.width } });
  const rimmed = (trace) => (trace.meta === "smoother" && crowded ? [rim(trace), trace] : trace);
  return { data: data.flatMap(rimmed), layout };
}

function enlarge(settings, scale) {
  if (scale === 1) return;
  for (const [name, value] of Object.entries(settings)) {
    if (value && typeof value === "object") enlarge(value, scale);
    else if (typeof value === "number" && ["size", "width", "standoff"].includes(name)) settings[name] *= scale;
  }
}

// Between the data's units and pixels from the corner of the plot's element.
function axesOf(graph) {
  const { xaxis, yaxis } = graph._fullLayout;
  const area = { left: xaxis._offset, top: yaxis._offset, width: xaxis._length, height: yaxis._length };
  const [[left, right], [bottom, top]] = [xaxis.range, yaxis.range];
  const [across, down] = [area.width / (right - left), area.height / (top - bottom)];
  return {
    area,
    pixels: ({ x, y }) => ({
      x: x.map((value) => area.left + (value - left) * across),
      y: y.map((value) => area.top + (top - value) * down),
    }),
    values: ([x, y]) => [left + (x - area.left) / across, top - (y - area.top) / down],
  };
}

// Four digits, or as many as tell the value from its neighbours on this axis.
function formatted(value, { range, tickvals, ticktext }) {
  const level = tickvals?.indexOf(Math.round(value) + 0) ?? -1;
  if (level >= 0) return new DOMParser().parseFromString(ticktext[level], "text/html").body.textContent;
  const size = Math.abs(value);
  const digits = Math.min(4 + Math.max(Math.ceil(Math.log10(size / (range[1] - range[0]))), 0), 15);
  if (size && (size < 1e-4 || size >= 1e15)) return value.toExponential(digits - 1);
  return value.toLocaleString("en", Number.isInteger(value) ? {} : { maximumSignificantDigits: digits });
}

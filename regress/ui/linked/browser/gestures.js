// Hover, click, box, lasso and zoom.
const REACH = 14; // a click or hover finds a point within this many pixels
const SHORTEST_DRAG = 5;

function listenTo(plot) {
  const { stage } = plot;
  let path = null;
  let dragging = false;
  const place = (event) => {
    const corner = stage.getBoundingClientRect();
    return [event.clientX - corner.left, event.clientY - corner.top];
  };
  const outline = () => (shared.tool === "lasso" ? path : [path[0], path.at(-1)]);
  const finish = () => {
    [path, dragging] = [null, false];
    plot.outline.setAttribute("points", "");
  };

  stage.onpointerdown = (event) => {
    if (event.button || !plot.pixels) return;
    path = [place(event)];
    stage.setPointerCapture(event.pointerId);
  };
  stage.onpointermove = (event) => {
    if (!plot.pixels) return;
    if (!path) return plot.group.hover(nearestPoint(plot, place(event)), plot);
    path.push(place(event));
    dragging ||= Math.hypot(path.at(-1)[0] - path[0][0], path.at(-1)[1] - path[0][1]) > SHORTEST_DRAG;
    if (!dragging) return;
    plot.group.hover(-1);
    plot.outline.setAttribute("points", corners(outline()).join(" "));
  };
  stage.onpointerup = (event) => {
    if (!path) return;
    const adding = event.shiftKey || event.ctrlKey || event.metaKey;
    if (!dragging) clicked(plot, nearestPoint(plot, path[0]), adding);
    else if (shared.tool === "zoom") plot.zoom(outline().map(plot.axes.values));
    else enclosed(plot, outline(), adding);
    finish();
  };
  stage.onpointercancel = finish;
  stage.onpointerleave = () => plot.group.hover(-1);
  stage.ondblclick = () => plot.zoom(null);
}

function clicked({ group }, point, adding) {
  if (point >= 0) {
    const how = !adding ? "replace" : group.selected[point] ? "remove" : "add";
    group.pick([point], { how, rows: [group.rows[point]] });
  } else if (!adding && shared.tool !== "zoom") {
    group.pick([], { how: "replace", rows: [] });
  }
}

function enclosed(plot, outline, adding) {
  // What a zoom hides is never selected.
  const { left, top, width, height } = plot.axes.area;
  const within = (value, low, length) => Math.min(Math.max(value, low), low + length);
  const visible = outline.map(([x, y]) => [within(x, left, width), within(y, top, height)]);
  const [polygon, { x, y }] = [corners(visible), plot.pixels];
  const points = indicesWhere(x.length, (i) => inside(polygon, x[i], y[i]));
  plot.group.pick(points, { how: adding ? "add" : "replace", plot: plot.name, outline: visible.map(plot.axes.values) });
}

function nearestPoint({ pixels, visible }, [x, y]) {
  let [best, shortest] = [-1, REACH ** 2];
  for (const i of visible) {
    const distance = (pixels.x[i] - x) ** 2 + (pixels.y[i] - y) ** 2;
    if (distance < shortest) [best, shortest] = [i, distance];
  }
  return best;
}

// An outline of two points gives the opposite corners of a box.
function corners(outline) {
  if (outline.length !== 2) return outline;
  const [[x0, y0], [x1, y1]] = outline;
  return [[x0, y0], [x1, y0], [x1, y1], [x0, y1]];
}

function inside(polygon, x, y) {
  let odd = false;
  for (let i = 0, j = polygon.length - 1; i < polygon.length; j = i++) {
    const a = polygon[i];
    const b = polygon[j];
    if (a[1] > y !== b[1] > y && x < a[0] + ((y - a[1]) * (b[0] - a[0])) / (b[1] - a[1])) odd = !odd;
  }
  return odd;
}

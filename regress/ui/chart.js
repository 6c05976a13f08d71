// One plotly figure, redrawn in place. Helpers such as `element` come from the linked plots' shared.js.
// st.plotly_chart would load a second copy of plotly.js, and build its plot anew for each change.

const CORNERS = { width: 24, height: 24, path: "M2 2h8v3H5v5H2zM22 2v8h-3V5h-5V2zM2 22v-8h3v5h5v3zM22 22h-8v-3h5v-5h3z" };

function applyTheme(layout, ink, paper, family) {
  layout.font = { ...layout.font, color: ink, family };
  layout.hoverlabel = { bgcolor: paper, font: { color: ink, family, size: 13 }, ...layout.hoverlabel };
  layout.modebar = { bgcolor: paper, color: "#8592A0", activecolor: ink };
  for (const [axis, side, room] of [["xaxis", "b", 52], ["yaxis", "l", 68]]) {
    layout.template.layout[axis] = { ticklabelstandoff: 5 };
    // Wide enough for most ticks, which spares plotly a second pass to find its margins.
    const { title, showticklabels = true } = layout[axis];
    if (title?.text && showticklabels) layout.margin[side] = Math.max(layout.margin[side], room);
  }
}

// Plotly neither wraps nor shortens a title. One that would be cut starts at the edge, and shrinks to fit.
function fitTitle({ title, margin }, width, family) {
  if (!title?.text || !title.font?.size) return;
  const pen = (fitTitle.pen ??= document.createElement("canvas").getContext("2d"));
  pen.font = `${title.font.size}px ${family}`;
  const needed = pen.measureText(title.text.replace(/&#?\w+;/g, "n").replace(/<[^>]*>/g, "")).width;
  if (needed <= width - margin.l) return;
  Object.assign(title, { xref: "container", x: 0, xanchor: "left" });
  title.font.size = Math.max(11, Math.floor(title.font.size * Math.min(1, width / needed)));
}

class Chart {
  constructor(parent) {
    this.root = element("div", "chart", parent);
    this.graph = element("div", "", this.root);
    this.watcher = new ResizeObserver(() => this.draw());
    this.watcher.observe(this.root);
    // Plotly would turn every swipe into a zoom. It gets touches only between two taps on one of its tools.
    const touched = (event) => this.tool || event.stopPropagation();
    this.root.addEventListener("touchstart", touched, { capture: true, passive: true });
  }

  receive(json, clicked) {
    if (json !== this.json) delete this.root.dataset.ready;
    Object.assign(this, { json, clicked });
    const { height, meta } = JSON.parse(json).layout;
    // A plot whose labels need more width than the screen has scrolls sideways.
    this.leastWidth = meta?.leastWidth ?? 0;
    Object.assign(this.root.style, { height: `${height}px`, overflowX: this.leastWidth ? "auto" : "" });
    this.draw();
  }

  draw() {
    return whenDrawing(() => this.drawNow());
  }

  async drawNow() {
    const style = getComputedStyle(this.root);
    const [ink, paper, family] = ["text-color", "background-color", "font"].map((name) =>
      style.getPropertyValue(`--st-${name}`).trim(),
    );
    const size = (this.size = { width: Math.max(this.root.clientWidth, this.leastWidth), height: this.root.clientHeight });
    const wanted = [ink, size.width, size.height, this.json].join();
    if (!this.root.clientWidth || wanted === this.wanted) return;
    this.wanted = wanted;
    const { data, layout, config, description } = JSON.parse(this.json);
    Object.assign(this.graph, { role: "figure", ariaLabel: description });
    applyTheme(layout, ink, paper, family);
    fitTitle(layout, size.width, family);
    const save = { name: "Save as a picture", icon: Plotly.Icons.camera, click: () => this.save() };
    const enlarge = { name: "Enlarge", icon: CORNERS, click: () => this.enlarge() };
    const tools = { modeBarButtons: [[save, "zoom2d", "pan2d", "resetScale2d", enlarge]], responsive: false };
    const drawing = Plotly.react(this.graph, withoutClouds(data), { ...layout, ...size }, { ...config, ...tools });
    for (const event of ["plotly_click", "plotly_afterplot", "plotly_relayout"]) this.graph.removeAllListeners(event);
    this.graph.on("plotly_click", ({ points }) => config.clickable && this.clicked({ point: points[0].pointIndex }));
    this.graph.on("plotly_afterplot", () => paintClouds(this.graph));
    this.graph.on("plotly_relayout", ({ dragmode }) => dragmode && (this.tool = dragmode === this.tool ? null : dragmode));
    await drawing;
    if (wanted === this.wanted) this.root.dataset.ready = "";
  }

  save() {
    const { data, layout } = JSON.parse(this.json);
    const size = { ...this.size, scale: 2.5 };
    Plotly.downloadImage({ data, layout: { ...layout, paper_bgcolor: "white" } }, { filename: "plot", ...size });
  }

  enlarge() {
    const change = document.fullscreenElement ? document.exitFullscreen() : this.root.requestFullscreen();
    change.catch((error) => {
      if (this.root.isConnected) throw error; // else the page has moved on meanwhile
    });
  }

  close() {
    this.watcher.disconnect();
    purge(this.graph);
  }
}

export default function ({ data, parentElement, setTriggerValue }) {
  const chart = (parentElement.chart ??= new Chart(parentElement));
  chart.receive(new TextDecoder().decode(data), (click) => setTriggerValue("click", click));
  return whenRemoved(parentElement, () => chart.close());
}

// Lays a scene's plotly figures out on a grid that follows the height of the window.
// Helpers such as `element` come from shared.js, and `Handles` and `markDragging` from handles.js.

const add = (parent, className) => element("div", className, parent);
const pause = () => new Promise((resume) => setTimeout(resume));

const ruler = document.createElement("canvas").getContext("2d");

// A title starts above the y axis. One that would be cut off ends at the right edge instead, and shrinks if it must.
function fitTitle({ title, font }, width, scale) {
  if (!title?.text) return;
  ruler.font = `${title.font.size}px ${font.family}`;
  const needed = ruler.measureText(title.text.replace(/<[^>]*>/g, "")).width;
  if (needed <= width - 56 * scale) return;
  Object.assign(title, { xref: "container", x: 0.99, xanchor: "right" });
  title.font.size *= Math.min(1, (0.98 * width) / needed);
}

class Stage {
  constructor(root) {
    Object.assign(this, { root, legend: add(root, "lab-legend"), grid: add(root, "lab-grid"), cells: [], round: 0 });
    this.watcher = new ResizeObserver(() => this.data && this.paint());
    this.watcher.observe(this.grid);
  }

  receive(data, send) {
    this.data = data;
    this.root.classList.toggle("low", data.low);
    this.grid.style.gridTemplateAreas = data.rows.map((row) => `"${[...row].join(" ")}"`).join(" ");
    this.grid.style.setProperty("--figures", data.figures.length);
    data.figures.forEach((_, i) => {
      const cell = (this.cells[i] ??= add(this.grid, "lab-cell"));
      cell.plot ??= add(cell, "lab-plot");
      Object.assign(cell.plot, { role: "img", ariaLabel: data.descriptions[i] });
      cell.style.gridArea = "abcdefgh"[i];
      cell.classList.toggle("framed", data.framed.includes(i));
    });
    this.legend.replaceChildren();
    for (const { name, colour, mark } of data.legend) {
      const key = Object.assign(add(this.legend, `lab-key ${mark}`), { textContent: name });
      key.style.setProperty("--mark", colour === data.colours.ink ? "currentColor" : colour);
    }
    if (data.handles) (this.handles ??= new Handles(this.cells[0])).receive(data, send);
    this.paint();
  }

  // Draws one figure at a time, so that pointer events are handled in between. Newer data cancels the rest.
  paint() {
    const round = ++this.round;
    delete this.root.dataset.ready;
    return whenDrawing(() => this.paintRound(round));
  }

  async paintRound(round) {
    for (const [i, cell] of this.cells.entries()) {
      if (round !== this.round) return;
      await this.draw(cell, this.data.figures[i]);
      if (i === 0) this.handles?.cover(cell.plot._fullLayout._size);
      if (this.handles?.held) await pause();
    }
    if (round !== this.round) return;
    if (this.handles?.unsent) this.handles.report(false);
    this.root.dataset.ready = round;
  }

  async draw(cell, json) {
    const style = getComputedStyle(this.root);
    const ink = style.getPropertyValue("--st-text-color").trim();
    const size = { width: cell.clientWidth, height: cell.clientHeight };
    const wanted = [ink, size.width, size.height, json].join();
    if (wanted === cell.drawn) return;
    cell.drawn = wanted;
    const { data, layout } = JSON.parse(json.replaceAll(`"${this.data.colours.ink}"`, JSON.stringify(ink)));
    Object.assign(layout.font, { color: ink, family: style.getPropertyValue("--st-font") });
    fitTitle(layout, size.width, this.data.scale);
    // A static plot redraws sooner. Only 3D plots and heat maps need the pointer.
    const staticPlot = !layout.scene && !data.some((trace) => trace.type === "heatmap");
    const config = { ...this.data.config, responsive: false, displayModeBar: false, scrollZoom: false, staticPlot };
    await Plotly.react(cell.plot, data, { ...layout, ...size, dragmode: false }, config);
  }

  close() {
    this.round++;
    this.watcher.disconnect();
    markDragging(false);
    for (const cell of this.cells) if (cell.drawn) purge(cell.plot);
  }
}

export default function ({ data, parentElement, setStateValue }) {
  const root = parentElement.querySelector(".lab-stage");
  (root.stage ??= new Stage(root)).receive(data, setStateValue);
  return whenRemoved(parentElement, () => root.stage.close());
}

// What is dragged is drawn here, in SVG over a plot, so that it never waits for the server.
// Places are shares of the plot's width and height. Every statistic comes from Python.

const clamp = (share) => Math.round(Math.min(1, Math.max(0, share)) * 1e4) / 1e4;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowDown: [0, -1], ArrowUp: [0, 1] };
const DOUBLE_CLICK_MS = 400;
// Hides the page's progress bar during a drag, which reruns the page at every step.
const markDragging = (on) => document.querySelector('[data-testid="stApp"]').toggleAttribute("data-dragging", on);

class Handles {
  constructor(cell) {
    this.svg = cell.appendChild(document.createElementNS("http://www.w3.org/2000/svg", "svg"));
    this.svg.setAttribute("class", "lab-handles");
    this.svg.setAttribute("tabindex", 0);
    this.svg.setAttribute("role", "application");
    this.svg.onpointerdown = (event) => this.grab(event);
    this.svg.onpointermove = (event) => this.held && this.drag(event);
    this.svg.onpointerup = this.svg.onpointercancel = () => this.release();
    this.svg.onkeydown = (event) => this.press(event);
    this.focus = this.turn = 0;
  }

  receive(data, send) {
    Object.assign(this, { data, send, kind: data.handles.kind, waiting: data.turn < this.turn });
    this.svg.dataset.kind = this.kind;
    this.svg.setAttribute("aria-label", `${data.handles.label}. Arrow keys move a handle; Space takes the next.`);
    if (this.held || this.waiting) return;
    this.places = data.handles.places.map((place) => [...place]);
    this.origins = [...data.handles.origins];
    this.focus = data.handles.focus ?? this.focus;
  }

  cover({ l, t, w, h }) {
    Object.assign(this, { width: w, height: h });
    Object.assign(this.svg.style, { left: `${l}px`, top: `${t}px`, width: `${w}px`, height: `${h}px` });
    this.draw();
  }

  report(released) {
    this.unsent = !released && this.waiting;
    if (this.unsent) return;
    this.waiting = true;
    this.turn = Math.max(Date.now(), this.turn + 1, this.data.turn + 1);
    const { places, origins, focus, turn } = this;
    this.send("moved", structuredClone({ places, origins, focus, turn, released }));
  }

  pixels([across, up]) {
    return [across * this.width, (1 - up) * this.height];
  }

  place(event) {
    const box = this.svg.getBoundingClientRect();
    return [clamp((event.clientX - box.left) / box.width), clamp((box.bottom - event.clientY) / box.height)];
  }

  grab(event) {
    if (event.button) return;
    const at = this.place(event);
    const [x, y] = this.pixels(at);
    const gaps = this.places.map((place) => Math.hypot(this.pixels(place)[0] - x, this.pixels(place)[1] - y));
    const nearest = gaps.indexOf(Math.min(...gaps));
    const hit = gaps[nearest] < 16 * this.data.scale;
    if (hit) this.focus = nearest;
    if (this.kind === "points" && hit && this.clicked?.focus === nearest && event.timeStamp - this.clicked.at < DOUBLE_CLICK_MS) {
      return this.remove();
    }
    this.clicked = hit ? { focus: nearest, at: event.timeStamp } : null;
    if (this.kind === "points" && !hit) {
      if (this.places.length >= this.data.handles.most) return;
      this.focus = this.places.push(at) - 1;
      if (this.origins.length) this.origins.push(0);
    }
    this.held = { at, before: this.places.map((place) => [...place]), whole: this.kind === "line" && !hit };
    this.svg.setPointerCapture(event.pointerId);
    markDragging(true);
    this.drag(event);
  }

  drag(event) {
    const at = this.place(event);
    const { before, whole } = this.held;
    const [across, up] = [at[0] - this.held.at[0], at[1] - this.held.at[1]];
    if (Math.hypot(across, up) > 0.01) this.clicked = null;
    if (this.kind === "bars") {
      this.focus = Math.min(this.places.length - 1, Math.floor(at[0] * this.places.length));
      this.places[this.focus][1] = at[1];
    } else {
      for (const i of whole ? before.keys() : [this.focus]) this.shift(i, before[i], across, up);
    }
    this.draw();
    this.report(false);
  }

  shift(i, from, across, up) {
    if (across || up) this.places[i] = [this.kind === "points" ? clamp(from[0] + across) : from[0], clamp(from[1] + up)];
  }

  release() {
    if (!this.held) return;
    this.held = null;
    markDragging(false);
    this.report(true);
  }

  remove() {
    this.clicked = null;
    if (this.kind !== "points" || this.places.length <= this.data.handles.fewest) return;
    const [[x, y]] = this.places.splice(this.focus, 1);
    this.origins.splice(this.focus, 1);
    const gaps = this.places.map((place) => Math.hypot(place[0] - x, place[1] - y));
    this.focus = gaps.indexOf(Math.min(...gaps));
    this.draw();
    this.report(true);
  }

  press(event) {
    const step = ARROWS[event.key]?.map((sign) => sign * (event.shiftKey ? 0.002 : 0.02));
    if (step) this.shift(this.focus, this.places[this.focus], ...step);
    else if (event.key === " ") this.focus = (this.focus + 1) % this.places.length;
    else if (event.key === "Delete" || event.key === "Backspace") return this.remove();
    else return;
    event.preventDefault();
    this.draw();
    this.report(true);
  }

  draw() {
    const { scale, colours, handles } = this.data;
    const spots = this.places.map((place) => this.pixels(place));
    const shapes = [];
    if (this.kind === "line") {
      const [[x0, y0], [x1, y1]] = spots;
      const on = (x) => y0 + ((x - x0) * (y1 - y0)) / (x1 - x0);
      for (const [x, y] of handles.squared.map((place) => this.pixels(place))) {
        const side = Math.abs(y - on(x));
        const left = y < on(x) === y1 < y0 ? x - side : x; // away from the line
        shapes.push(`<rect x="${left}" y="${Math.min(y, on(x))}" width="${side}" height="${side}" class="area"/>`);
      }
      shapes.push(`<line x1="0" y1="${on(0)}" x2="${this.width}" y2="${on(this.width)}" stroke-width="${4 * scale}"/>`);
    }
    const width = (0.7 * this.width) / spots.length;
    spots.forEach(([x, y], i) => {
      if (this.kind === "bars") shapes.push(`<rect x="${x - width / 2}" y="${y}" width="${width}" height="${this.height - y}" class="area"/>`);
      const plain = this.kind === "points" && i !== this.focus;
      const look = `r="${(plain ? 7 : 10) * scale}" fill="${plain ? colours.data : colours.yours}"`;
      shapes.push(`<circle cx="${x}" cy="${y}" ${look} class="${plain ? "plain" : i === this.focus ? "focus" : ""}"/>`);
    });
    this.svg.style.setProperty("--yours", colours.yours);
    this.svg.style.setProperty("--shade", Math.min(0.2, 2.5 / handles.squared.length));
    this.svg.innerHTML = shapes.join("");
  }
}

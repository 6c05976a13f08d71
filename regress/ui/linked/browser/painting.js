// Points and their names on a canvas.
const HIGHLIGHT = "#E69F00";
const MOST_DISCS = 1200; // past this many highlighted points, plain squares keep the answer instant
const MOST_NAMED = 8;
const NAME_END = 11; // characters kept at each end of a long name

// Clears the canvas, and clips it to the area between the axes.
function freshContext(canvas, width, height, area) {
  const ratio = window.devicePixelRatio;
  Object.assign(canvas, { width: Math.round(width * ratio), height: Math.round(height * ratio) });
  Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
  // Thousands of small shapes are drawn faster in memory than by a GPU, and far faster than by an emulated one.
  const context = canvas.getContext("2d", { willReadFrequently: true });
  context.scale(ratio, ratio);
  context.rect(area.left, area.top, area.width, area.height);
  context.clip();
  return context;
}

function paintDiscs(context, { x, y }, indices, radius, colourOf, outline) {
  let current = null;
  Object.assign(context, { strokeStyle: outline, lineWidth: radius > 3 ? 1.5 : 0.75 });
  for (const i of indices) {
    if (colourOf(i) !== current) context.fillStyle = current = colourOf(i);
    context.beginPath();
    context.arc(x[i], y[i], radius, 0, 2 * Math.PI);
    context.fill();
    if (outline) context.stroke();
  }
}

// Thousands of discs on an empty canvas: one is drawn for each colour, and copied pixel by pixel.
function stampDiscs(context, { x, y }, indices, radius, colourOf) {
  const [{ width, height }, ratio] = [context.canvas, window.devicePixelRatio];
  const side = 2 * Math.ceil(radius * ratio) + 1;
  const [image, stamps] = [context.createImageData(width, height), {}];
  const stampOf = (colour) => {
    const pad = new OffscreenCanvas(side, side).getContext("2d", { willReadFrequently: true });
    pad.globalAlpha = context.globalAlpha;
    paintDiscs(pad, { x: [side / 2], y: [side / 2] }, [0], radius * ratio, () => colour);
    return pad.getImageData(0, 0, side, side).data;
  };
  const pixels = image.data;
  for (const i of indices) {
    const stamp = (stamps[colourOf(i)] ??= stampOf(colourOf(i)));
    const corner = Math.round(y[i] * ratio - side / 2) * width + Math.round(x[i] * ratio - side / 2);
    for (let cell = 0; cell < side * side; cell++) {
      const from = 4 * cell;
      const to = 4 * (corner + Math.floor(cell / side) * width + (cell % side));
      const over = stamp[from + 3];
      if (!over) continue;
      const under = pixels[to + 3] * (1 - over / 255);
      for (let c = 0; c < 3; c++) pixels[to + c] = (stamp[from + c] * over + pixels[to + c] * under) / (over + under);
      pixels[to + 3] = over + under;
    }
  }
  context.putImageData(image, 0, 0);
}

function paintSquares(context, { x, y }, indices, side, colourOf) {
  let current = null;
  for (const i of indices) {
    if (colourOf(i) !== current) context.fillStyle = current = colourOf(i);
    context.fillRect(Math.round(x[i] - side / 2), Math.round(y[i] - side / 2), side, side);
  }
}

// Each name takes the first side of its point that is free. `taken` holds boxes to keep clear of.
function paintNames(context, { x, y }, named, { area, size, theme, taken }) {
  Object.assign(context, { font: `600 ${size}px ${theme.font}`, textBaseline: "top", lineJoin: "round" });
  Object.assign(context, { fillStyle: theme.text, strokeStyle: theme.background, lineWidth: 3 });
  const gap = 0.7 * size;
  for (const [i, name] of named) {
    const text = name.length > 2 * NAME_END + 1 ? `${name.slice(0, NAME_END)}…${name.slice(-NAME_END)}` : name;
    const width = context.measureText(text).width;
    const box = [
      [gap, -size / 2],
      [-gap - width, -size / 2],
      [-width / 2, -gap - size],
      [-width / 2, gap],
    ]
      .map(([across, down]) => ({ left: x[i] + across, top: y[i] + down, width, height: size }))
      .find((box) => encloses(area, box) && !taken.some((other) => overlap(box, other)));
    if (!box) continue;
    taken.push(box);
    context.strokeText(text, box.left, box.top);
    context.fillText(text, box.left, box.top);
  }
}

function overlap(a, b) {
  return a.left < b.left + b.width && b.left < a.left + a.width && a.top < b.top + b.height && b.top < a.top + a.height;
}

function encloses(outer, { left, top, width = 0, height = 0 }) {
  return (
    left >= outer.left &&
    top >= outer.top &&
    left + width <= outer.left + outer.width &&
    top + height <= outer.top + outer.height
  );
}

function indicesWhere(length, wanted) {
  const found = [];
  for (let i = 0; i < length; i++) if (wanted(i)) found.push(i);
  return found;
}

// The heading and the buttons around one plot.
const ICONS = {
  box: '<rect x="3" y="4" width="14" height="12" stroke-dasharray="3 2.2"/>',
  lasso: '<ellipse cx="10" cy="8" rx="7.5" ry="4.8" stroke-dasharray="3 2.2"/><path d="M6 12.3c2 2 1 4-1.5 5"/>',
  zoom: '<circle cx="8.5" cy="8.5" r="5.5"/><path d="M12.6 12.6l4.6 4.6M6.3 8.5h4.4M8.5 6.3v4.4"/>',
  whole: '<circle cx="8.5" cy="8.5" r="5.5"/><path d="M12.6 12.6l4.6 4.6M6.3 8.5h4.4"/>',
  save: '<path d="M10 3v9M6.2 8.6L10 12.4l3.8-3.8M4 16.5h12"/>',
  enlarge: '<path d="M12 3h5v5M17 3l-5.5 5.5M8 17H3v-5M3 17l5.5-5.5"/>',
  close: '<path d="M4.5 4.5l11 11M15.5 4.5l-11 11"/>',
  hint: '<circle cx="10" cy="10" r="7.2"/><path d="M7.9 8.2a2.1 2.1 0 1 1 3 1.9c-.7.4-.9.8-.9 1.4M10 13.8v.1"/>',
};
const TOOLS = { box: "Select with a box", lasso: "Select with a lasso", zoom: "Zoom in" };

function buildFrame(plot, parent) {
  const frame = element("figure", "linked-plot", parent);
  const heading = element("figcaption", "linked-heading", frame);
  const button = (icon, label, onclick, parent) => {
    const made = Object.assign(element("button", `linked-${icon}`, parent), { type: "button", onclick });
    made.innerHTML = `<svg viewBox="0 0 20 20" aria-hidden="true">${ICONS[icon]}</svg>`;
    made.ariaLabel = label;
    if (onclick) made.title = label;
    return made;
  };
  const title = element("span", "linked-title", heading);
  button("hint", "How to read this plot", null, heading);
  const hint = Object.assign(element("span", "linked-hint-text", heading), { role: "tooltip" });
  const buttons = element("span", "linked-buttons", heading);
  button("whole", "Show the whole plot", () => plot.zoom(null), buttons);
  const tools = Object.entries(TOOLS).map(([tool, label]) =>
    Object.assign(button(tool, label, () => chooseTool(tool), buttons), { value: tool }),
  );
  button("save", "Save as PNG", () => plot.save(), buttons);
  button("enlarge", "Enlarge", () => setEnlarged(frame, true), buttons);
  button("close", "Back to all plots", () => setEnlarged(frame, false), buttons);
  const note = element("div", "linked-note", frame);
  const legend = element("div", "linked-legend", frame);

  const stage = Object.assign(element("div", "linked-stage", frame), { role: "img" });
  stage.innerHTML = `<canvas class="linked-points"></canvas><div class="linked-graph"></div>
    <canvas class="linked-highlights"></canvas><svg class="linked-outline"><polygon/></svg>
    <div class="linked-ring" hidden></div><div class="linked-tip" hidden></div>`;
  const [pointLayer, graph, highlightLayer, { firstChild: outline }, ring, tip] = stage.children;
  frame.ontoggle = ({ newState }) => newState === "closed" && frame.removeAttribute("popover");
  return { frame, title, hint, tools, note, legend, stage, pointLayer, graph, highlightLayer, outline, ring, tip };
}

// As a popover the frame rises above the whole page, and Escape brings it back.
function setEnlarged(frame, enlarged) {
  if (enlarged) frame.popover = "auto";
  frame.togglePopover(enlarged);
}

function chooseTool(tool) {
  shared.tool = tool;
  eachPlot((plot) => {
    plot.stage.dataset.tool = tool;
    for (const button of plot.tools) button.ariaPressed = button.value === tool;
  });
}

function fillLegend(legend, group) {
  legend.replaceChildren();
  if (!group.colours) return;
  const { column, labels, palette, codes } = group.colours;
  element("b", "", legend, column);
  labels.forEach((label, colour) => {
    const entry = Object.assign(element("button", "", legend, label), { type: "button", title: "Select these rows" });
    entry.style.setProperty("--swatch", palette[colour]);
    entry.onclick = ({ shiftKey }) =>
      group.pick(indicesWhere(codes.length, (i) => codes[i] === colour), { how: shiftKey ? "add" : "replace", colour });
  });
}

function showTip({ tip, stage }, [heading, ...lines], x, y) {
  tip.replaceChildren(element("b", "", null, heading), ...lines.map((line) => element("div", "", null, line)));
  const left = x + 14 + tip.offsetWidth < stage.clientWidth ? x + 14 : Math.max(x - 14 - tip.offsetWidth, 0);
  const top = Math.max(Math.min(y - tip.offsetHeight / 2, stage.clientHeight - tip.offsetHeight), 0);
  tip.style.translate = `${left}px ${top}px`;
}

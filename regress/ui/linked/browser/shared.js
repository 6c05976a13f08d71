// The scripts of this folder are joined into one module. Each mount gets its own copy of it,
// so what all plots on the page share lives on the window.
const shared = (window.regressLinked ??= {
  groups: new Set(),
  marks: new Map(), // the server's latest, by the revision of the group that they belong to
  unanswered: [], // picks
  origin: null, // of the last selection that the server sent
  focused: null,
  tool: "box",
  plotly: null,
  busy: 0,
});

function plotlyLoaded() {
  return (shared.plotly ??= new Promise((onload, onerror) =>
    document.head.append(Object.assign(element("script"), { src: "vendor/plotly.min.js", onload, onerror })),
  ).catch((error) => {
    shared.plotly = null; // so that the next mount tries again
    throw error;
  }));
}

// Keeps the page's progress bar up until `work` is done. See style.css.
async function showingProgress(work) {
  const count = (change) => {
    shared.busy += change;
    document.querySelector('[data-testid="stApp"]')?.toggleAttribute("data-busy", shared.busy > 0);
  };
  count(1);
  try {
    await work();
  } finally {
    count(-1);
  }
}

function whenDrawing(draw) {
  return showingProgress(() => plotlyLoaded().then(draw));
}

// A component's cleanup. Streamlit also calls one while the component stays, if two updates come close together.
function whenRemoved(parent, close) {
  return () => parent.isConnected || close();
}

// Deferred, since a drawing that is under way would fail on the purged plot.
function purge(graph) {
  setTimeout(() => window.Plotly?.purge(graph));
}

// Text only ever goes in through textContent.
function element(tag, className = "", parent = null, text = "") {
  const made = Object.assign(document.createElement(tag), { className, textContent: text });
  parent?.append(made);
  return made;
}

function unpack(base64, Type) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new Type(bytes.buffer);
}

function unpackCoordinates({ x, y }) {
  return { x: unpack(x, Float64Array), y: unpack(y, Float64Array) };
}

function eachPlot(action) {
  for (const group of shared.groups) for (const plot of group.plots) action(plot);
}

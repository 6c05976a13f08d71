// While the visitor reads the first page, loads what the next clicks would wait for, a piece at a time.
const idle = () => new Promise((resume) => (window.requestIdleCallback ?? setTimeout)(resume));

async function preload(modules) {
  const imports = modules.map((path) => () => import(new URL(path, document.baseURI)));
  for (const load of [...imports, plotlyLoaded, rehearse, rehearse]) {
    await idle();
    await load().catch(() => {}); // the page that needs it tries again
  }
}

// A visit's first plot takes three times as long as the next, while the browser compiles plotly.
async function rehearse() {
  const graph = element("div", "", document.body);
  Object.assign(graph.style, { position: "fixed", visibility: "hidden" });
  const [x, y] = [0, 1].map(() => [1, 2, 3].map(() => Math.random()));
  const data = [
    { x, y, mode: "markers+text", text: ["a", "b", "c"], error_x: { array: x } },
    { x, y, mode: "lines", fill: "toself" },
  ];
  const axis = (text) => ({ title: { text, standoff: 8 }, automargin: true });
  try {
    await Plotly.react(graph, data, { width: 400, height: 300, xaxis: axis("x"), yaxis: axis("y") });
    Plotly.purge(graph);
  } finally {
    graph.remove();
  }
}

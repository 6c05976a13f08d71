// While the visitor reads the first page, loads what the next clicks would wait for, a piece at a time.
const idle = () => new Promise((resume) => (window.requestIdleCallback ?? setTimeout)(resume));

// Streamlit marks the page as running only once it has rendered it again, which is most of a click's wait.
// So the progress bar's delay starts at the click itself, and ends once the browser is idle.
function watchClicks() {
  const settled = async () => {
    await new Promise((resume) => setTimeout(resume, 80)); // for the server's first answer
    do await idle();
    while (document.querySelector("[data-testid=stSkeleton]")); // one of Streamlit's parts is on its way
  };
  for (const type of ["pointerup", "keyup"]) addEventListener(type, () => showingProgress(settled), true);
}

// The first click of a double click may move another button under the pointer, which the second must not press.
// Nor does the second download a file again. On any other button, such as Undo, it counts.
function guardDoubleClicks() {
  let pressed = null;
  const guard = (event) => {
    if (!event.isTrusted) return;
    const button = event.target.closest?.(".stButton button");
    const holder = button?.closest(".stElementContainer");
    const name = button && `${holder.className.match(/st-key-\S+/)} ${button.textContent}`;
    if (event.detail < 2) pressed = name;
    else if (button && (name !== pressed || button.closest('[class*="st-key-downloader-"]'))) event.stopPropagation();
  };
  addEventListener("click", guard, true);
}

// Streamlit shows a failed upload in the words of its HTTP library.
function explainFailedUploads() {
  const places = "[data-testid=stFileChip] [role=alert], [data-testid=stTooltipErrorContent]";
  new MutationObserver(() => {
    for (const place of document.querySelectorAll(places)) {
      const texts = document.createTreeWalker(place, NodeFilter.SHOW_TEXT);
      while (texts.nextNode()) {
        const { data } = texts.currentNode;
        if (!data.includes("AxiosError")) continue;
        texts.currentNode.data = data.endsWith("413")
          ? "This file is larger than the server accepts."
          : "The upload was interrupted. Check the connection, and choose the file again.";
      }
    }
  }).observe(document.body, { childList: true, subtree: true });
}

async function preload(modules) {
  explainFailedUploads();
  watchClicks();
  guardDoubleClicks();
  const imports = modules.map((path) => () => import(new URL(path, document.baseURI)));
  for (const load of [...imports, plotlyLoaded, rehearse, rehearse]) {
    await idle();
    await load().catch(() => {}); // the page that needs it tries again
  }
}

// Draws a hidden plot: a visit's first takes three times as long as the next, while the browser compiles plotly.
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

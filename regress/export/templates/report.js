const config = JSON.parse(document.getElementById("config").textContent);

// Plotly changes what it is given, so each use reads the figure afresh.
function read(figure, ink, paper) {
  const plot = JSON.parse(figure.querySelector("script").textContent);
  Object.assign(plot.layout.font, { color: ink, family: "system-ui, sans-serif" });
  plot.layout.margin = { ...plot.layout.margin, r: 36 }; // room for the names of Cook's contours
  plot.layout.modebar = { bgcolor: "rgba(0,0,0,0)", color: "#8592A0", activecolor: ink };
  if (paper) plot.layout.paper_bgcolor = paper;
  return plot;
}

const onPaper = (figure) => read(figure, "#1C2733", "white");
const figures = [...document.querySelectorAll("figure")];

function drawAll() {
  const ink = getComputedStyle(document.body).color;
  const settings = { ...config, modeBarButtonsToRemove: ["toImage", "select2d", "lasso2d", "autoScale2d"] };
  const draw = async (figure) => {
    const { data, layout } = read(figure, ink);
    const graph = await Plotly.newPlot(figure.querySelector(".live"), withoutClouds(data), layout, settings);
    Object.assign(graph, { role: "group", ariaLabel: JSON.parse(figure.querySelector("script").text).description });
    graph.on("plotly_afterplot", () => paintClouds(graph));
    paintClouds(graph);
  };
  return Promise.all(figures.map(draw));
}

// A live plot does not follow the page's width into print, so paper gets a drawing of each.
async function prepareForPrint() {
  for (const figure of figures) {
    const image = figure.querySelector(".printed");
    image.src = await Plotly.toImage(onPaper(figure), { format: "svg", width: 480, height: 380 });
    await image.decode();
  }
  document.body.dataset.ready = "true";
}

for (const figure of figures) {
  for (const button of figure.querySelectorAll(".saves button")) {
    const { format } = button.dataset;
    const size = { width: 720, height: 480, scale: format === "png" ? 2.5 : 1 };
    button.onclick = () => Plotly.downloadImage(onPaper(figure), { format, filename: figure.id, ...size });
  }
}
matchMedia("screen and (prefers-color-scheme: dark)").onchange = () => matchMedia("print").matches || drawAll();
drawAll().then(prepareForPrint);

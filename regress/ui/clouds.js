// Plotly takes a second over 10,000 SVG points, and as long to set up WebGL for a few plots.
// So it places a large cloud and answers the pointer, and we draw the dots as a few long paths.
const FEW_POINTS = 200;
const CLOUD_PATHS = 24; // dots darken where they overlap only if they lie in different paths

function withoutClouds(data) {
  return data.map((trace, i) => {
    if (trace.type !== "scatter") return trace;
    const count = trace.y?.length ?? (trace.y?.bdata?.length * 0.75) / trace.y?.dtype?.slice(1);
    const isCloud = trace.mode === "markers" && count > FEW_POINTS && typeof trace.marker.color === "string";
    return isCloud ? { ...trace, uid: `cloud${i}`, marker: { ...trace.marker, maxdisplayed: 1 } } : trace;
  });
}

function paintClouds(graph) {
  const { xaxis, yaxis } = graph._fullLayout;
  for (const path of graph.querySelectorAll(".cloud")) path.remove();
  for (const points of graph.calcdata) {
    const { uid, marker } = points[0].trace;
    const layer = uid.startsWith("cloud") && graph.querySelector(`.scatterlayer .trace${uid}`);
    if (!layer) continue;
    const outlines = Array(CLOUD_PATHS).fill("");
    points.forEach(({ x, y }, i) => {
      if (Number.isFinite(x + y)) outlines[i % CLOUD_PATHS] += `M${xaxis.c2p(x)},${yaxis.c2p(y)}h0`;
    });
    const style = { stroke: marker.color, strokeWidth: marker.size, strokeOpacity: marker.opacity };
    for (const outline of outlines) {
      const path = layer.appendChild(document.createElementNS(layer.namespaceURI, "path"));
      path.setAttribute("class", "cloud");
      path.setAttribute("d", outline);
      Object.assign(path.style, style, { strokeLinecap: "round" });
    }
  }
}

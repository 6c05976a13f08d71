// When the server stops admitting this visitor, Streamlit keeps trying to reconnect and blames CORS.
// At each try, ask whether the page itself is refused. If so, a reload shows the server's own explanation.
new PerformanceObserver(async (requests) => {
  if (!requests.getEntries().some(({ name }) => name.endsWith("/_stcore/host-config"))) return;
  const answer = await fetch(location.href, { method: "HEAD", cache: "no-store" }).catch(() => null);
  if (answer?.status === 403) location.reload();
}).observe({ type: "resource" });

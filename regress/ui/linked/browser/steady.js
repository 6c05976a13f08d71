// Selecting opens a panel between the plots and the tabs beneath them. Someone at work in the tabs must
// not have them pushed away, and a browser's own scroll anchoring would hold the plots still instead.
function holdTabsStill(workbench, signal) {
  let [height, workingBelow] = [workbench.offsetHeight, false];
  const note = ({ target }) => (workingBelow = Boolean(target.closest?.(".st-key-diagnostic-details")));
  for (const type of ["pointerdown", "keydown"]) addEventListener(type, note, { capture: true, signal });
  const observer = new ResizeObserver(() => {
    if (workingBelow) workbench.closest('[data-testid="stMain"]')?.scrollBy(0, workbench.offsetHeight - height);
    height = workbench.offsetHeight;
  });
  observer.observe(workbench);
  signal.addEventListener("abort", () => observer.disconnect());
}

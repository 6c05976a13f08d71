// Presses Streamlit's download button, once for each press of ours. See widgets.download_button.
export default function ({ data: { press } }) {
  const started = (shared.downloads ??= new Set());
  if (started.has(press)) return;
  const start = () => {
    const button = document.querySelector(`.st-key-file-${press} button`);
    if (!button) return; // Streamlit may still be loading the code that draws it
    observer.disconnect();
    started.add(press);
    button.click();
  };
  const observer = new MutationObserver(start);
  observer.observe(document.body, { childList: true, subtree: true });
  start();
  return () => observer.disconnect();
}

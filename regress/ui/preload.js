// While the visitor reads the first page, loads what the next clicks would wait for, a piece at a time.
const idle = () => new Promise((resume) => (window.requestIdleCallback ?? setTimeout)(resume));

async function preload(modules) {
  for (const load of [...modules.map((path) => () => import(new URL(path, document.baseURI))), plotlyLoaded]) {
    await idle();
    await load().catch(() => {}); // the page that needs it tries again
  }
}

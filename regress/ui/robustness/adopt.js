// Reports a click on a line of the forest plot, which is plain HTML elsewhere on the page.
export default function ({ data: { subject }, parentElement, setTriggerValue }) {
  const clicked = (event) => {
    const line = event.target.closest(".forest [data-variant]");
    // The second click of a double click would land on the variants of the model that the first adopted.
    if (line && event.detail < 2) setTriggerValue("click", { subject, position: +line.dataset.variant });
  };
  document.removeEventListener("click", shared.adopting);
  document.addEventListener("click", (shared.adopting = clicked));
  parentElement.dataset.ready = "";
}

// Streamlit calls this on each mount and again when the data or the theme changes.
export default function ({ data, parentElement, setTriggerValue }) {
  if (data.marksOf) return receiveMarks(data);
  const group = (parentElement.linkedGroup ??= new Group(parentElement));
  shared.groups.add(group);
  group.send = (picks) => setTriggerValue("picks", picks);
  group.show(data).catch((error) => {
    group.revision = null;
    reportError(error);
  });
  return whenRemoved(parentElement, () => group.remove());
}

const MOST_MARKS_KEPT = 8;
const SETTLING_MS = 250; // for the rest of the page to take its new shape before a scroll

// Marks are the selection and the colours. They may arrive before their plots or after them.
function receiveMarks(marks) {
  const setByServer = marks.origin !== shared.origin && marks.origin.startsWith("server");
  if (setByServer || marks.origin === shared.unanswered.at(-1)?.stamp) shared.unanswered = [];
  shared.origin = marks.origin;
  shared.marks.delete(marks.marksOf);
  shared.marks.set(marks.marksOf, marks);
  if (shared.marks.size > MOST_MARKS_KEPT) shared.marks.delete(shared.marks.keys().next().value);
  for (const group of shared.groups) if (group.revision === marks.marksOf) group.takeMarks();
  if (marks.focus && marks.focus.stamp !== shared.focused) {
    shared.focused = marks.focus.stamp;
    setTimeout(bringIntoView, SETTLING_MS, CSS.escape(marks.focus.target));
  }
}

function bringIntoView(target) {
  const plot = document.querySelector(`.linked-plot[data-plot="${target}"]`);
  if (plot) {
    plot.scrollIntoView({ behavior: "smooth", block: "nearest" });
    plot.animate([{ outlineColor: HIGHLIGHT, offset: 0 }, { outlineColor: HIGHLIGHT, offset: 0.6 }], 2500);
  } else {
    document.querySelector(`.st-key-${target}`)?.scrollIntoView({ behavior: "smooth", block: "start" });
  }
}

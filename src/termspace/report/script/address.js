// A view of some texts is the page's address, as in #q=fila&label=2, so that links, reload and Back all work.

const TEXT_FIELDS = ["q", "from", "to"];
const NUMBER_FIELDS = ["label", "topic", "group", "groups", "near", "text", "loose", "all"];

/** The view in the address, or null if that names none. */
function currentView() {
  const view = {};
  for (const [name, value] of new URLSearchParams(location.hash.slice(1))) {
    if (TEXT_FIELDS.includes(name) && value.trim()) view[name] = value.trim();
    if (NUMBER_FIELDS.includes(name) && /^\d+$/.test(value)) view[name] = Number(value);
  }
  return Object.keys(view).length ? view : null;
}

function addressOf(view) {
  const fields = Object.entries(view).filter(([name, value]) => name !== "all" && (value ?? "") !== "");
  return `#${new URLSearchParams(fields.length ? fields : { all: 1 })}`;
}

function goTo(view) {
  location.hash = addressOf(view);
}

function leaveView() {
  if (currentView()) location.hash = "closed"; // No element has this id, so the page does not scroll.
}

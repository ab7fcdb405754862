// Connecting the page's parts, once its data is unpacked.

const loaded = loadData();

for (const quote of document.querySelectorAll("blockquote p")) quote.dir = direction(quote.textContent);

document.addEventListener("click", async ({ target }) => {
  const { table, color } = target.closest("button")?.dataset ?? {};
  if (color) colorMap(color);
  if (table) loaded.then((data) => download(data, data.tables[table].name, data.tables[table]));
});

$("#search")?.addEventListener("submit", (event) => {
  event.preventDefault();
  goTo({ q: event.target.elements.q.value.trim() });
});

addEventListener("beforeprint", () => document.querySelectorAll("details").forEach((folded) => (folded.open = true)));

function makeTextsReadable(data) {
  const panel = new Panel(data);
  addEventListener("hashchange", () => panel.show(currentView()));
  addEventListener("beforeprint", () => panel.view && !$(".printout") && document.body.append(panel.printout()));
  addEventListener("afterprint", () => $(".printout")?.remove());
  panel.show(currentView());
  if (DOTS.length) makeDotsReadable(data);
}

loaded.then((data) => {
  if (data.sizes) makeTextsReadable(data);
  document.body.classList.add("ready");
});

// The panel that shows the view in the address: its filters, its list, and its place in the keyboard's focus.

const PAGE = 40, MOST_CHOICES = 1000;

class Panel {
  constructor(data) {
    Object.assign(this, { data, dialog: $("#panel"), reading: $(".reading"), filters: $("#filters") });
    const { label, topic } = this.filters.elements;
    label?.append(...Object.entries(data.labels).slice(0, MOST_CHOICES).map(([at, { short }]) => new Option(short, at)));
    topic?.append(...data.topics.map((name, at) => new Option(name, at)));
    this.filters.onchange = ({ target }) => target.name !== "q" && this.#applyFilters();
    this.filters.onsubmit = (event) => (event.preventDefault(), this.#applyFilters());

    // A selection that is dragged out of the panel ends in a click on the backdrop too.
    let isOutside = false;
    this.dialog.onpointerdown = ({ target }) => (isOutside = target === this.dialog);
    this.dialog.onclick = ({ target }) => ((isOutside && target === this.dialog) || target.closest(".close")) && leaveView();
    this.dialog.oncancel = (event) => (event.preventDefault(), leaveView());
    this.dialog.onclose = () => this.dialog.open || leaveView();
  }

  show(view) {
    this.view = view;
    if (!view) return this.dialog.close();
    const { data } = this, found = (this.found = select(data, view));
    const tools = make(
      "p.tools",
      button("link.save", () => download(data, say("facts.texts"), tableOfTexts(data, found)), say("panel.save_texts")),
      button("link", () => print(), say("panel.print")),
    );
    $("#panel-title").replaceChildren(make("span", titleOf(data, view)));
    $("#results").replaceChildren(make("div", summaryOf(data, view, found), found.rows.length > 0 && tools, this.#list()));
    this.#showFilters();
    const wasOpen = this.dialog.open;
    if (!wasOpen) this.dialog.showModal();
    if (!wasOpen || !this.filters.contains(document.activeElement)) this.reading.focus();
    this.reading.scrollTop = 0;
  }

  /** The whole list, with every text whole. */
  printout() {
    const { data, view, found } = this, entries = found.rows.map((row) => entry(data, row, found.search, true));
    return make("div.printout", make("p.faint", document.title), make("h2", titleOf(data, view)), summaryOf(data, view, found), entries);
  }

  #list() {
    const { data, view, found } = this, list = make("div"), isWhole = "group" in view || "text" in view;
    // In the list of all groups, one text stands for each.
    const rows = found.rows.filter((row, at) => !("groups" in view) || data.groupOf.get(row) !== data.groupOf.get(found.rows[at - 1]));
    const next = button("next", () => more().focus({ preventScroll: true }), say("panel.more"));
    function more() {
      const added = rows.slice(list.children.length, list.children.length + PAGE).map((row) => entry(data, row, found.search, isWhole));
      list.append(...added);
      next.hidden = list.children.length === rows.length;
      return added[0];
    }
    more();
    return [list, next];
  }

  #showFilters() {
    const { label } = this.filters.elements, chosen = this.data.labels[this.view.label];
    if (chosen && !label.querySelector(`[value="${this.view.label}"]`)) label.append(new Option(chosen.short, this.view.label));
    for (const control of this.filters.querySelectorAll("[name]")) {
      const value = String(this.view[control.name] ?? "");
      if (control.value !== value) control.value = value; // Setting a date again would interrupt its typing.
    }
  }

  #applyFilters() {
    goTo({ ...this.view, ...Object.fromEntries(new FormData(this.filters)) });
  }
}

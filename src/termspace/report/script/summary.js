// What stands above a list of texts: its title, its count, the spellings found, and the count in each label.

const COLORS = 12, LABELS_SHOWN = 10, FORMS_SHOWN = 8;

function titleOf(data, view) {
  const dates = view.from === view.to ? view.from : `${view.from ?? "…"} – ${view.to ?? "…"}`;
  const parts = [
    "group" in view && say("panel.group", { n: view.group }),
    "groups" in view && say("repeats.heading"),
    "near" in view && say("panel.near"),
    "text" in view && say("panel.one"),
    view.q,
    data.topics[view.topic],
    data.labels[view.label]?.short,
    dates,
  ].filter(Boolean);
  return parts.length ? parts.flatMap((part, at) => [at > 0 && " · ", own("bdi", part)]) : [say("panel.all")];
}

/** The count, and beside it whatever keeps it from being that of the whole table. */
function countLine(data, view, found) {
  const { rows, base, subject, search, isListed } = found, nCut = Object.keys(data.cut).length;
  const share = { share: percent(shareOf(data, found)) + (data.weights ? ` (${say("weighted")})` : ""), all: base.length };
  const notes = [
    "groups" in view && say("repeats.groups", { n: new Set(rows.map((row) => data.groupOf.get(row))).size }),
    !isListed && data.counted.length < data.total && say("panel.sample", { n: data.counted.length, all: data.total }),
    search && nCut > 0 && say("panel.cut", { n: nCut }),
    subject && say(subject === "q" ? "panel.share" : `panel.share_${subject}`, share),
  ];
  return make("p.count", make("b", say("texts", { n: rows.length })), notes.filter(Boolean).map((note) => ` · ${note}`));
}

function searchNotes(data, view, { rows, search }) {
  if (!search.clauses.length) return [make("p", say("panel.wordless"))];
  const some = (forms) => forms.slice(0, FORMS_SHOWN).join(", ") + (forms.length > FORMS_SHOWN ? ", …" : "");
  const forms = search.forms(), typed = data.vocabulary.folded(view.q), term = termOf(data, view.q);
  const loose = !view.loose && select(data, { ...view, loose: 1 });
  const others = loose && loose.search.forms().filter((form) => !forms.includes(form));
  const isPartial = data.counted.length < data.analysed || Object.keys(data.cut).length > 0;
  return [
    term && isPartial && make("p", say("panel.whole_count", { all: data.analysed, texts: say("texts", { n: term.texts }), share: percent(term.share) })),
    forms.some((form) => !typed.includes(form)) && make("p.forms", say("panel.written"), " ", own("bdi", some(forms))),
    view.loose && make("p", link("link", { ...view, loose: null }, say("panel.strict"))),
    loose && others.length > 0 && loose.rows.length > rows.length &&
      make("p", link("link.loose", { ...view, loose: 1 }, say("panel.loose", { forms: some(others), texts: say("texts", { n: loose.rows.length }) }))),
  ];
}

function labelRows(data, view) {
  const counts = countByLabel(data, view);
  const shown = counts.filter(({ label }, at) => at < LABELS_SHOWN || label === view.label).sort((a, b) => b.share - a.share);
  const rows = shown.map(({ label, count, share }) => {
    const row = link(
      `row.c${label < COLORS ? label : "x"}`,
      { ...view, label: label === view.label ? null : label },
      Object.assign(own("bdi", data.labels[label].short), { title: data.labels[label].name }),
      make("span.bar", make(`i.v${Math.round((100 * share) / (shown[0].share || 1))}`)),
      make("span.figure", number(count)),
      make("span.figure.faint", percent(share)),
    );
    row.setAttribute("aria-current", label === view.label);
    return row;
  });
  const table = {
    heads: ["label", "texts", "share"].map((name) => say(`head.${name}`)),
    rows: counts.map(({ label, count, share }) => [data.labels[label].name, count, share]),
  };
  const rest = counts.length > shown.length && make("span.faint", say("labels.largest", { n: shown.length, all: counts.length }));
  return rows.length > 0 && make("div.by-label", rows, make("p.tools", rest, button("link", () => download(data, say("menu.labels"), table), say("panel.save_counts"))));
}

function summaryOf(data, view, found) {
  return [
    countLine(data, view, found),
    ...(found.search ? searchNotes(data, view, found) : []),
    ["q", "topic"].includes(found.subject) && labelRows(data, view),
  ];
}

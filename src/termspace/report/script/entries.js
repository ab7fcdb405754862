// One text in a list, with its matches marked and with what finds it in the source table.

const GLIMPSE = 420;

/** The start and end of the part of a long text around a place. */
function glimpse(text, place = 0) {
  if (text.length <= 1.5 * GLIMPSE) return [0, text.length];
  const start = Math.max(0, place - GLIMPSE / 3);
  const nextBreak = (at) => at + Math.max(text.slice(at, at + 30).search(/\s/), /[\udc00-\udfff]/.test(text[at]) ? 1 : 0);
  return [start && nextBreak(start), Math.min(text.length, nextBreak(start + GLIMPSE))];
}

function paragraph(text, marks, [start, stop], ending) {
  const pieces = [start > 0 && "…"];
  let done = start;
  for (const [from, to] of marks.filter(([from, to]) => to > start && from < stop)) {
    pieces.push(text.slice(done, from), make("mark", text.slice(from, to)));
    done = to;
  }
  return own("p", pieces, text.slice(done, stop), stop < text.length && "…", ending && make("span.cut", ending));
}

function entry(data, row, search, isWhole) {
  const text = textOf(data, row), marks = search?.marks(row) ?? [], whole = [0, text.length];
  const part = isWhole ? whole : glimpse(text, marks[0]?.[0]), label = data.labels[data.labelOf[row]];
  const shown = paragraph(text, marks, part, cutNote(data, row)), group = data.groupOf.get(row);
  const expand = button("link", readAll, say("panel.read_all"));
  function readAll() {
    shown.replaceWith(paragraph(text, marks, whole, cutNote(data, row)));
    element.focus({ preventScroll: true });
    expand.remove();
  }
  const id = data.ids?.[row];
  const element = make("div.text", shown, make(
    "footer",
    id ? make("span.id", own("bdi", data.idName), " ", own("bdi", id)) : make("span.id", `${data.numberName} ${data.numbers[row]}`),
    label && own("bdi.label", label.name),
    data.days?.[row] && make("span", data.days[row]),
    group >= 0 && link("link", { group: group + 1 }, `${say("panel.group", { n: group + 1 })}: ${say("texts", { n: data.groups[group].length })}`),
    part[1] - part[0] < text.length && expand,
  ));
  element.tabIndex = -1;
  return element;
}

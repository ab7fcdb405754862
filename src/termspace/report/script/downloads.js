// Tables and lists as CSV files, written as the commands write theirs. The patterns are those of files/formulas.py.

function download(data, name, { heads, rows }) {
  const formula = new RegExp(data.guard.formula, "gu"), harmless = new RegExp(data.guard.harmless, "u");
  function cell(value) {
    if (typeof value !== "string") return value ?? "";
    const guarded = harmless.test(value) ? value : value.replace(formula, "$1'$2");
    return `"${guarded.replaceAll('"', '""')}"`;
  }
  const lines = [heads, ...rows].map((row) => row.map(cell).join(",") + "\r\n");
  const href = URL.createObjectURL(new Blob(["\ufeff", lines.join("")], { type: "text/csv" }));
  Object.assign(make("a"), { href, download: `${name}.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function tableOfTexts(data, { rows, isListed }) {
  const topicOf = (row) => (data.topicOf[row] < 0 ? null : data.topicOf[row]);
  const columns = [
    [data.numberName, (row) => data.numbers[row]],
    data.ids && [data.idName, (row) => data.ids[row]],
    Object.keys(data.labels).length && [say("head.label"), (row) => data.labels[data.labelOf[row]]?.name],
    data.days && [say("head.date"), (row) => data.days[row]],
    data.weights && [say("head.weight"), (row) => data.weights[row]],
    data.topics.length && [say("head.topic"), topicOf],
    data.groups.length && [say("head.group"), (row) => data.groupOf.get(row) + 1 || null],
    !isListed && data.counted.length < data.total && [say("head.sample"), () => data.counted.length],
    [say("head.text"), (row) => `${textOf(data, row)} ${cutNote(data, row)}`.trimEnd()],
  ].filter(Boolean);
  return { heads: columns.map(([head]) => head), rows: rows.map((row) => columns.map(([, value]) => value(row))) };
}

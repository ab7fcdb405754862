// Which texts a view shows, and what their share is a share of.

const NEIGHBOURS = 10;

/**
 * `rows` are the texts of the view. Its `subject` is the query, or else the topic, or else the label. `base` are the
 * texts that pass the other filters and could have had that subject, as in the shares of the page's cards.
 */
function select(data, view) {
  const search = view.q ? new Search(data, view.q, view.loose) : null;
  const subject = search ? "q" : ["topic", "label"].find((name) => name in view);
  const listed = listedRows(data, view);
  const base = (listed ?? data.counted).filter((row) => {
    const day = data.days?.[row];
    const passes = (name, value) => !(name in view) || (subject === name ? value >= 0 : value === view[name]);
    return (
      passes("topic", data.topicOf[row]) && passes("label", data.labelOf[row]) &&
      (!view.from || day >= view.from) && (!view.to || day <= view.to) && (Boolean(day) || !(view.from || view.to))
    );
  });
  const tests = {
    q: (row) => search.holds(row),
    topic: (row) => data.topicOf[row] === view.topic,
    label: (row) => data.labelOf[row] === view.label,
  };
  return { rows: subject ? base.filter(tests[subject]) : base, base, subject, search, isListed: Boolean(listed) };
}

/** The texts of a view that names its own, or null. */
function listedRows(data, view) {
  if ("group" in view) return data.groups[view.group - 1] ?? [];
  if ("groups" in view) return data.groups.flat();
  if ("text" in view) return [data.places.indexOf(view.text)].filter((row) => row >= 0);
  if ("near" in view) return dotsAround(view.near, NEIGHBOURS).map((dot) => data.dots[dot]);
  return null;
}

/** For each label, how many of its texts a view would show, and their share. The commonest labels come first. */
function countByLabel(data, { label, ...view }) {
  const { rows, base } = select(data, view), found = new Map();
  for (const row of base) {
    const own = found.get(data.labelOf[row]) ?? { label: data.labelOf[row], rows: [], base: [] };
    found.set(own.label, own);
    own.base.push(row);
  }
  for (const row of rows) found.get(data.labelOf[row]).rows.push(row);
  return [...found.values()]
    .filter((own) => own.label >= 0 && own.rows.length)
    .map((own) => ({ label: own.label, count: own.rows.length, share: shareOf(data, own) }))
    .sort((a, b) => b.count - a.count || a.label - b.label);
}

const shareOf = (data, { rows, base }) => weightOf(data, rows) / (weightOf(data, base) || 1);

"use strict";
// The reader that opens on a click, and the map's pointer. Users' words enter the page only as text nodes.

const PAGE = 40, GLIMPSE = 360, COLORS = 12;
const $ = (selector) => document.querySelector(selector);
const reader = $("#reader"), reading = $(".reading");
const number = (value) => value.toLocaleString("en");
const counted = (value) => `${number(value)} text${value === 1 ? "" : "s"}`;
const percent = (share) => (share < 0.001 ? "<0.1" : (100 * share).toFixed(share < 0.0995 ? 1 : 0)) + "%";
const sums = (gaps, sum = 0) => gaps.map((gap) => (sum += gap));
const loaded = load();

async function load() {
  const binary = atob($("#data").textContent), bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  const data = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
  return { ...data, cut: new Set(data.cut), rows: sums(data.rowGaps), all: [...data.texts.keys()] };
}

function make(name, ...content) {
  const [tag, ...classes] = name.split("."), element = document.createElement(tag);
  element.classList.add(...classes);
  element.append(...content.filter(Boolean));
  return element;
}

/** By most of the words. A browser goes by the first letter, which is wrong for "RT @name" before Arabic. */
function direction(text) {
  const words = text.slice(0, 1000).replace(/@\w+|http\S*|\bRT\b/g, "").match(/\p{L}+/gu) ?? [];
  const fromRight = words.filter((word) => /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/.test(word));
  return words.length ? (2 * fromRight.length >= words.length ? "rtl" : "ltr") : "auto";
}

/** A user's words, in their own language and direction. */
function own(name, ...content) {
  const element = make(name, ...content);
  return Object.assign(element, { dir: direction(element.textContent), lang: document.body.dataset.lang ?? "" });
}

function button(name, onclick, ...content) {
  return Object.assign(make(`button.${name}`, ...content), { onclick });
}

const escaped = (text) => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
const SPACED = "(?![\\p{scx=Han}\\p{scx=Hira}\\p{scx=Kana}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmr}\\p{sc=Mymr}])[\\p{L}\\p{M}\\p{N}]";
const [OPENS, CLOSES] = [new RegExp(`^${SPACED}`, "u"), new RegExp(`${SPACED}$`, "u")];

/** Finds a term's forms, as whole words in the scripts that have spaces. */
function pattern(forms) {
  const spelled = forms.map((form) => form.split(" ").map(escaped).join("[^\\p{L}\\p{N}]*").replaceAll("'", "['’´]"));
  const either = `(?:${spelled.sort((a, b) => b.length - a.length).join("|")})`;
  const before = OPENS.test(forms[0]) ? `(?<!${SPACED})` : "", after = CLOSES.test(forms[0]) ? `(?!${SPACED})` : "";
  return new RegExp(before + either + after, "giu");
}

/** Finds what was typed, whatever its case and its Latin accents. */
function loosely(query) {
  const letters = [...query.normalize("NFC")].map((letter) => {
    const [base] = letter.normalize("NFD");
    if (!/[a-z]/i.test(base)) return /\s/.test(letter) ? "\\s+" : escaped(letter);
    const latin = Array.from({ length: 0x1c0 }, (_, at) => String.fromCharCode(0x40 + at));
    return `[${letter}${latin.filter((other) => other.normalize("NFD")[0] === base).join("")}]\\p{M}*`;
  });
  return new RegExp(letters.join(""), "giu");
}

function marked(text, found) {
  const pieces = [];
  let end = 0;
  for (const match of found ? text.matchAll(found) : []) {
    pieces.push(text.slice(end, match.index), make("mark", match[0]));
    end = match.index + match[0].length;
  }
  return own("p", ...pieces, text.slice(end));
}

/** The part of a long text around the first match. */
function glimpse(text, found) {
  if (text.length <= GLIMPSE) return text;
  const start = Math.max(0, (found ? text.search(found) : 0) - GLIMPSE / 3), stop = start + GLIMPSE;
  const part = text.slice(start, stop).replace(/^\p{Cs}|\p{Cs}$/gu, "").replace(/\s+/g, " ");
  return (start ? "…" + part.replace(/^\S{0,20} /, "") : part) + (stop < text.length ? "…" : "");
}

function entry(data, at, found) {
  const text = data.texts[at].normalize("NFC"), short = glimpse(text, found), label = data.labels[data.labelOf[at]];
  const paragraph = marked(short, found);
  const expand = button("link", () => (paragraph.replaceWith(marked(text, found)), expand.remove()), "Read more");
  const id = own("bdi", data.ids?.[at] || `text ${number(data.rows[at])}`);
  return make("div.text", paragraph, make("footer", label && own("bdi", label[0]), id, short !== text && expand));
}

function open(title, intro, data, places, found) {
  const list = make("div"), next = button("next", more, "Show more");
  function more() {
    const shown = list.children.length;
    list.append(...places.slice(shown, shown + PAGE).map((at) => entry(data, at, found)));
    if (list.children.length === places.length) next.remove();
  }
  $("#reader-title").replaceChildren(own("bdi", title));
  reading.replaceChildren(...intro.filter(Boolean), list, next);
  more();
  if (!reader.open) reader.showModal();
  reading.scrollTop = 0;
}

const sampleNote = (shown, all) => shown < all && make("p", `This file can show ${number(shown)} of them.`);

function showTerm(data, id, label) {
  const term = data.terms[id], found = pattern(term.forms);
  const shares = term.labels.map(([at, count]) => [at, count, count / data.labels[at][1]]).sort((a, b) => b[2] - a[2]);
  const rows = shares.map(([at, count, share]) => {
    const row = button(
      `row.c${at < COLORS ? at : "x"}`,
      () => showTerm(data, id, at === label ? undefined : at),
      own("bdi", data.labels[at][0]),
      make("span.bar", make(`i.v${Math.round((100 * share) / shares[0][2])}`)),
      make("span.figure", number(count)),
      make("span.figure.faint", percent(share)),
    );
    row.ariaPressed = at === label;
    return row;
  });
  const places = sums(term.gaps)
    .filter((at) => label === undefined || data.labelOf[at] === label)
    .filter((at) => !data.cut.has(at) || data.texts[at].normalize("NFC").search(found) >= 0);
  const count = label === undefined ? term.count : shares.find(([at]) => at === label)?.[1];
  const forms = term.forms.join() !== term.name ? [", as ", own("bdi", term.forms.slice(0, 8).join(", "))] : [];
  const everywhere = button("link", () => showTerm(data, id), "Show all labels");
  const intro = [
    make("p", `In ${counted(term.count)} (${percent(term.count / data.total)})`, ...forms, "."),
    ...rows,
    label !== undefined && make("p", "Only those of ", own("bdi", data.labels[label][0]), ". ", everywhere),
    sampleNote(places.length, count),
  ];
  open(term.name, intro, data, places, found);
}

function showLabel(data, label) {
  const [name, size] = data.labels[label], places = data.all.filter((at) => data.labelOf[at] === label);
  open(name, [make("p", `${counted(size)}.`), sampleNote(places.length, size)], data, places);
}

function showTopic(data, topic) {
  const places = data.all.filter((at) => data.topicOf[at] === topic).sort((a, b) => data.strengths[b] - data.strengths[a]);
  open(`Topic ${topic + 1}`, [make("p", `${counted(places.length)} in this file, the clearest first.`)], data, places);
}

function showSearch(data, query) {
  const found = loosely(query), places = data.all.filter((at) => data.texts[at].search(found) >= 0);
  const parts = data.cut.size ? ", some of which are shortened" : "";
  const note = `In ${number(places.length)} of the ${counted(data.texts.length)} in this file${parts}.`;
  open(query, [make("p", note)], data, places, found);
}

for (const quote of document.querySelectorAll("blockquote p")) quote.dir = direction(quote.textContent);

document.addEventListener("click", async ({ target }) => {
  if (target === reader || target.closest(".close")) return reader.close();
  const { term, label, topic, color } = target.closest("button")?.dataset ?? {};
  if (term) showTerm(await loaded, term, label && Number(label));
  else if (label) showLabel(await loaded, Number(label));
  else if (topic) showTopic(await loaded, Number(topic));
  else if (color) {
    $("#chart").dataset.by = color;
    for (const other of $(".switch").children) other.ariaPressed = other.dataset.color === color;
  }
});

$("#search").addEventListener("keydown", async (event) => {
  const query = event.target.value.trim().replace(/\s+/g, " ");
  if (event.key !== "Enter" || event.isComposing || !query) return;
  event.preventDefault(); // Or the key goes on to press the reader's close button.
  showSearch(await loaded, query);
});

loaded.then((data) => {
  const picture = $(".plane svg"), tip = $(".tip");
  if (!picture) return;
  const dots = [...picture.children], shares = dots.map((dot) => ["cx", "cy"].map((name) => parseFloat(dot.getAttribute(name)) / 100));

  /** The dot within a finger's width of the pointer, or -1. */
  function nearest({ clientX, clientY }) {
    const box = picture.getBoundingClientRect();
    const gaps = shares.map(([x, y]) => Math.hypot(box.left + x * box.width - clientX, box.top + y * box.height - clientY));
    const least = Math.min(...gaps);
    return least < 24 ? gaps.indexOf(least) : -1;
  }

  function point(dot) {
    $(".near")?.classList.remove("near");
    tip.hidden = dot < 0;
    if (dot < 0) return;
    const [x, y] = shares[dot];
    dots[dot].classList.add("near");
    tip.replaceChildren(own("p", glimpse(data.texts[data.dots[dot]])));
    Object.assign(tip.style, { left: `${100 * x}%`, top: `${100 * y}%`, translate: `${-100 * x}% ${y < 0.5 ? "14px" : "calc(-100% - 14px)"}` });
  }

  picture.onpointermove = (event) => point(event.pointerType === "touch" ? -1 : nearest(event));
  picture.onpointerleave = () => point(-1);
  picture.onclick = (event) => {
    const dot = nearest(event);
    if (dot < 0) return;
    const gap = (other) => (other === dot ? -1 : Math.hypot(shares[other][0] - shares[dot][0], shares[other][1] - shares[dot][1]));
    const around = [...dots.keys()].sort((a, b) => gap(a) - gap(b)).slice(0, 10);
    open("On the map", [make("p", "This text, and those around it.")], data, around.map((other) => data.dots[other]));
  };
});

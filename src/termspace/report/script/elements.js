// Building elements. Users' words enter the page only as text nodes.

const $ = (selector) => document.querySelector(selector);

/** `name` may have classes, as in "p.note". Content that is false or missing is left out. */
function make(name, ...content) {
  const [tag, ...classes] = name.split("."), element = document.createElement(tag);
  element.classList.add(...classes);
  for (const part of content.flat()) if (part) element.append(part);
  return element;
}

const button = (name, onclick, ...content) => Object.assign(make(`button.${name}`, ...content), { onclick, type: "button" });
const link = (name, view, ...content) => Object.assign(make(`a.${name}`, ...content), { href: addressOf(view) });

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

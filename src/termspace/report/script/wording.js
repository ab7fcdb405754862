// Phrases and numbers in the page's language, as in wording/__init__.py.

const PHRASES = JSON.parse($("#wording").textContent);

function say(key, fields = {}) {
  const phrase = Array.isArray(PHRASES[key]) ? PHRASES[key][Number(fields.n !== 1)] : PHRASES[key];
  return phrase.replace(/\{(\w+)\}/g, (_, name) => (typeof fields[name] === "number" ? number(fields[name]) : fields[name]));
}

function number(value, decimals = 0) {
  const english = value.toLocaleString("en", { minimumFractionDigits: decimals });
  return english.replace(/[,.]/g, (mark) => (mark === "," ? PHRASES.thousands : PHRASES.decimal));
}

function percent(share) {
  if (share > 0 && share < 0.001) return say("percent", { value: "<" + number(0.1, 1) });
  if (share > 0.99 && share < 1 - 1e-9) return say("percent", { value: ">99" });
  const decimals = Number(share > 0 && share < 0.0995), scale = 10 ** decimals;
  return say("percent", { value: number(Math.floor(share * 100 * scale + 0.5 + 1e-9) / scale, decimals) });
}

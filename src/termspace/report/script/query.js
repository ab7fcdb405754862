// Reading a query: words, "a phrase", +required, -excluded and prefix*. Every word is required anyway.
// A clause is consecutive slots. Each has the forms that may fill it, and says if no punctuation may stand before it.

const CLAUSE = /([+-]?)(?:["“„«]([^"“”„«»]+)["”“»]|(\S+))/gu;
const UNSPACED = "(?=\\p{L})[\\p{scx=Han}\\p{scx=Hira}\\p{scx=Kana}\\p{sc=Bopo}\\p{sc=Thai}\\p{sc=Laoo}\\p{sc=Khmr}\\p{sc=Mymr}]";
const IS_UNSPACED = new RegExp(`^${UNSPACED}`, "u");
/** The places where a word of the texts could begin or end. Which of them do is for the vocabulary to say. */
const UNIT = new RegExp(`${UNSPACED}\\p{M}*|[#@]?(?:\\d[.,](?=\\d)|(?!${UNSPACED})[\\p{L}\\p{M}\\p{N}])+|.\\p{M}*`, "gu");
const MEANINGFUL = /[\p{L}\p{N}\p{Extended_Pictographic}\p{Regional_Indicator}]/u;
const MOST_UNITS = 60;

/** The term of the page that a query names, if it is nothing else. */
function termOf(data, query) {
  return data.terms.get(/^".+"$/.test(query) ? query.slice(1, -1) : query.includes(" ") ? "" : query);
}

/** With `isLoose`, a word also stands for its other spellings. One that no text has always does. */
function parseQuery(vocabulary, query, isLoose) {
  const term = !isLoose && termOf(vocabulary.data, query);
  if (term) return [{ slots: term.words.map((word) => ({ forms: vocabulary.formsOfWord[word] ?? [], isTight: true })) }];
  const clauses = [...query.matchAll(CLAUSE)].map(([whole, sign, phrase, word]) => {
    const isWord = sign && !phrase && vocabulary.exact(whole).length > 0; // Such as -_-
    return { isExcluded: sign === "-" && !isWord, slots: slotsOf(vocabulary, isWord ? whole : (phrase ?? word), isLoose) };
  });
  return clauses.filter((clause) => clause.slots.length);
}

function slotsOf(vocabulary, phrase, isLoose) {
  const slots = [];
  let previous = "", hasPunctuation = false;
  for (const token of phrase.split(/\s+/)) {
    const hasStar = /[^*]\*+$/.test(token) && !vocabulary.exact(token).length;
    const units = (hasStar ? token.replace(/\*+$/, "") : token).match(UNIT) ?? [];
    for (let start = 0, end; start < units.length; start = end) {
      // The longest run of units that is a word, or else a single unit.
      const formsUpTo = (stop) => vocabulary.exact(units.slice(start, stop).join(""), hasStar && stop === units.length);
      for (end = Math.min(units.length, start + MOST_UNITS); end > start + 1 && !formsUpTo(end).length; ) end--;
      const typed = units.slice(start, end).join(""), exact = formsUpTo(end);
      if (!MEANINGFUL.test(typed) && !vocabulary.exact(typed).length) {
        hasPunctuation = true;
        continue;
      }
      // The analyzer joins a character of Chinese or Thai only to another that touches it.
      const [before, after] = [previous, typed].map((word) => IS_UNSPACED.test(word));
      slots.push({
        forms: isLoose || !exact.length ? vocabulary.loose(typed, hasStar && end === units.length) : exact,
        isTight: !hasPunctuation && before === after && !(after && start === 0),
      });
      [previous, hasPunctuation] = [typed, false];
    }
  }
  return slots;
}

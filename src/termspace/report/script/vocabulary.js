// From what was typed to the forms that the analyzer found in the texts. A form is a number.

class Vocabulary {
  constructor(data) {
    this.data = data;
    this.formsOfWord = data.words.map(() => []);
    data.wordIds.forEach((word, form) => this.formsOfWord[word].push(form));
    // Later entries win: a term's own name, over a form, over a spelling that the analyzer folded.
    this.wordNamed = new Map();
    data.formIds.forEach((form, spelling) => {
      const written = data.spellings[spelling];
      if (form >= 0 && written !== data.forms[form]) this.wordNamed.set(this.folded(written), data.wordIds[form]);
    });
    data.forms.forEach((name, form) => this.wordNamed.set(name, data.wordIds[form]));
    for (const form of data.formIds.toReversed()) { // Of two words with one name, the commoner comes last.
      if (form >= 0) this.wordNamed.set(data.words[data.wordIds[form]], data.wordIds[form]);
    }
  }

  folded(text) {
    const plain = text.replace(/[’´‘`]/g, "'").replace(/\p{Variation_Selector}/gu, "").normalize("NFC");
    return this.data.keepsCase ? plain : plain.toLocaleLowerCase(document.body.dataset.lang).replaceAll("i\u0307", "i");
  }

  /** Without case, accents or a leading #. The tilde of ñ makes another letter. */
  bare(text) {
    return text.toLowerCase().normalize("NFKD").replace(/^#(?=.)|(?<!n)\u0303|[\u0300-\u0302\u0304-\u036f]/g, "");
  }

  /** The forms that count as this word, or that begin so. */
  exact(typed, isPrefix) {
    const folded = this.folded(typed);
    if (isPrefix) return this.#formsWhere(this.data.forms, (name) => name.startsWith(folded));
    return this.formsOfWord[this.wordNamed.get(typed) ?? this.wordNamed.get(folded)] ?? [];
  }

  /** Those, and the forms that differ from it only by what `bare` removes. */
  loose(typed, isPrefix) {
    this.bareForms ??= this.data.forms.map(this.bare);
    const bare = this.bare(this.folded(typed));
    const alike = this.#formsWhere(this.bareForms, (name) => (isPrefix ? name.startsWith(bare) : name === bare));
    const joined = isPrefix ? alike : alike.flatMap((form) => this.formsOfWord[this.data.wordIds[form]]);
    return [...new Set([...this.exact(typed, isPrefix), ...joined])];
  }

  #formsWhere(names, test) {
    const found = [];
    names.forEach((name, form) => test(name) && found.push(form));
    return found;
  }
}

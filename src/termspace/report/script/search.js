// Finding a query's clauses among the pieces of the texts. Counts and highlights both come from `#matchesAt`.

class Search {
  constructor(data, query, isLoose) {
    this.data = data;
    this.clauses = parseQuery((data.vocabulary ??= new Vocabulary(data)), query, isLoose);
    this.wanted = this.clauses.filter((clause) => !clause.isExcluded);
    for (const slot of this.clauses.flatMap((clause) => clause.slots)) {
      const isFilled = new Uint8Array(data.forms.length + 1); // The first is for the empty word that ends a text.
      for (const form of slot.forms) isFilled[form + 1] = 1;
      slot.takes = new Uint8Array(data.formIds.length).map((_, spelling) => isFilled[data.formIds[spelling] + 1]);
    }
  }

  /** The forms that it looks for, the commonest first. */
  forms() {
    const slots = this.wanted.flatMap((clause) => clause.slots);
    const found = this.data.formIds.filter((_, spelling) => slots.some((slot) => slot.takes[spelling]));
    return [...new Set(found)].map((form) => this.data.forms[form]);
  }

  holds(row) {
    const { offsets } = this.data;
    return this.clauses.length > 0 && this.clauses.every(({ slots, isExcluded }) => {
      for (let at = offsets[row]; at < offsets[row + 1]; at++) if (this.#matchesAt(slots, at)) return !isExcluded;
      return isExcluded;
    });
  }

  /** The start and end of each match in `textOf(data, row)`. Matches that overlap are one. */
  marks(row) {
    const { offsets, gaps, gapIds, spellings, spellingIds } = this.data, marks = [];
    let place = 0, markedUpTo = 0;
    for (let at = offsets[row]; at < offsets[row + 1]; at++) {
      place += gaps[gapIds[at]].length;
      const size = Math.max(0, ...this.wanted.map(({ slots }) => (this.#matchesAt(slots, at) ? slots.length : 0)));
      if (size && at >= markedUpTo) marks.push([place, place]);
      markedUpTo = Math.max(markedUpTo, at + size);
      place += spellings[spellingIds[at]].length;
      if (at < markedUpTo) marks.at(-1)[1] = place;
    }
    return marks;
  }

  #matchesAt(slots, start) {
    const { spellingIds, gapIds, joins } = this.data;
    for (let step = 0; step < slots.length; step++) {
      if (!slots[step].takes[spellingIds[start + step]]) return false;
      if (step && slots[step].isTight && !joins[gapIds[start + step]]) return false;
    }
    return true;
  }
}

"""The words that people wrote, behind the terms that an analyzer made of them."""

from itertools import pairwise

from termspace.text.analyzer import Analyzer
from termspace.text.inputs import Texts


def as_written(analyzer: Analyzer) -> Analyzer:
    """One that cuts texts into the same words, and neither joins, changes nor removes any."""
    return analyzer.replace(
        words=(1, 1),
        chars=None,
        reduce=None,
        strip_accents=False,
        spelling=False,
        stop_words=False,
        extra_stop_words=(),
        min_length=1,
    )


def roots_of(forms: list[str], analyzer: Analyzer) -> dict[str, str]:
    """What each word becomes under the analyzer's rules. One that they remove is left out."""
    single = analyzer.replace(words=(1, 1), chars=None, html=False, segment=False, tokenizer=str.split)
    reduced = single.count(forms)
    roots = reduced.totals.terms[reduced.matrix.indices].to_list()
    spans = pairwise(reduced.matrix.indptr.tolist())
    return {form: " ".join(roots[a:b]) for form, (a, b) in zip(forms, spans, strict=True) if a < b}


def commonest_words(analyzer: Analyzer, texts: Texts, n_jobs: int | None) -> dict[str, str]:
    """For each stem, the commonest word of these texts that has it."""
    totals = as_written(analyzer).count(texts, n_jobs=n_jobs).totals
    rarest_first = totals.terms[(-totals.counts).argsort(kind="stable")[::-1]].to_list()
    return {root: form for form, root in roots_of(rarest_first, analyzer).items()}

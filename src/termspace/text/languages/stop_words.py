"""Lists of function words, and the elided ones that cling to the next word."""

import unicodedata
from functools import cache
from pathlib import Path

from termspace.text.languages.codes import covered_code

_OWN_LISTS = Path(__file__).with_name("stop_lists")

# What may stand before an apostrophe as a word of its own. Other heads (aujourd', O', prud') stay attached.
ELISIONS = {
    lang: frozenset(heads.split())
    for lang, heads in {
        "ca": "d l m n s t",
        "fr": "c ç d j l m n s t qu jusqu lorsqu puisqu quoiqu",
        "ga": "b d m",
        "it": "c d l m n s t v ch gl un agl all coll dagl dall degl dell negl nell sugl sull quest quell "
        "anch bell buon com cos dev dov mezz nessun nient qual qualcos qualcun quand quant sant senz tutt",
        "oc": "d l m n qu s t",
    }.items()
}
# Catalan pronouns also follow their verb: porta'm.
_ENCLITICS = {"ca": frozenset({"l", "ls", "m", "n", "ns", "s", "t"})}


@cache
def stop_list(lang: str | None) -> frozenset[str]:
    """Return our own list for `lang` if there is one, and otherwise that of Stopwords ISO."""
    own = {path.stem: path for path in _OWN_LISTS.glob("*.txt")}
    if lang in own:
        lines = own[lang].read_text(encoding="utf-8").splitlines()
        return frozenset(word for line in lines if not line.startswith("#") for word in line.split())

    import stopwordsiso

    code = covered_code(
        lang, {*own, *stopwordsiso.langs()}, "stop_words=True", "Or pass your own words as stop_words."
    )
    words = (word.strip().replace("’", "'") for word in stopwordsiso.stopwords(code))
    # A phrase would match no term, and its words need not be stop words.
    return frozenset(unicodedata.normalize("NFC", word.lower()) for word in words if len(word.split()) == 1)


def split_elision(word: str, lang: str | None) -> list[str]:
    """Cut "L'amour" into "L'" and "amour". The parts always join to `word`."""
    if lang not in ELISIONS:
        return [word]
    pieces = word.split("'")
    enclitic = []
    if len(pieces) > 1 and pieces[-2] and pieces[-1].lower() in _ENCLITICS.get(lang, ()):
        enclitic = ["'" + pieces.pop()]
    heads = 0
    while heads + 1 < len(pieces) and pieces[heads + 1] and pieces[heads].lower() in ELISIONS[lang]:
        heads += 1
    return [*(head + "'" for head in pieces[:heads]), "'".join(pieces[heads:]), *enclitic]

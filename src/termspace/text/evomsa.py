"""The terms of EvoMSA's pretrained bags of words: microtc's TextModel with `b4msa_params(lang)`."""

import re
from functools import cache

import numpy as np

from termspace.engine.scan.forms import Batch
from termspace.engine.scan.grams import characters, join_words
from termspace.engine.scan.lexer import Lexer, Rule
from termspace.engine.scan.patterns import one_of, some
from termspace.engine.scan.rows import Rows, side_by_side
from termspace.engine.strings import Strings
from termspace.engine.strings.characters import CharMapper
from termspace.text.normalizing import unicode_form
from termspace.text.scanner import Recipe, Scanner
from termspace.text.token_lists import TOKEN_START, is_framed, tokens_of

_URL, _MENTION = re.compile(r"https?://\S+"), re.compile(r"@\S+")
_SIMPLIFIED = {
    **dict.fromkeys(range(0x300, 0x370)),
    **dict.fromkeys(map(ord, ";:,.@\\-\"'/…“・”’()[]¿?¡!{}~<>|")),
    **dict.fromkeys(map(ord, "\n\r \t\xa0"), "~"),
}


def _without_addresses(text: str) -> str:
    text = " ".join(tokens_of(text)) if is_framed(text) else text
    return _MENTION.sub("", _URL.sub("", text.lower()))


@cache
def _mappers() -> tuple[CharMapper, CharMapper]:
    """The first drops addresses, and sends only the texts that may hold one to Python."""
    return (
        CharMapper(_without_addresses, f"Σ@/{TOKEN_START}".__contains__),
        CharMapper(lambda text: unicode_form("NFD", text).translate(_SIMPLIFIED), lambda _: False),
    )


class _Scanner(Scanner):
    """Character n-grams run over the whole text here, in which each space is a `~`."""

    def scan(self, batch: Batch) -> Rows:
        recipe, texts = self.recipe, _mappers()[0](batch.strings)
        layers = []
        if recipe.words:
            words = self.words_of(texts)
            layers += self.grams(join_words(words, self.table.strings(), "~").phrases, [2])
            layers.append(self.word_ids(words))
        lines = join_words(*self.pieces(recipe.mapper(texts)), "~", padded=True).lines
        return side_by_side(layers + self.grams(characters(lines), recipe.chars, of_characters=True))

    def pieces(self, texts: Strings) -> tuple[Rows, Strings]:
        """What to join and pad with `~`: here, each text whole."""
        return Rows(np.arange(len(texts) + 1), np.arange(len(texts), dtype=np.int32)), texts


class _SqueezingScanner(_Scanner):
    """b4msa's TextModel, which EvoMSA's `BoW` runs, also makes each run of `~` into one."""

    def pieces(self, texts: Strings) -> tuple[Rows, Strings]:
        pieces, _, rows = _piece_lexer()(texts)
        return rows, pieces


@cache
def _piece_lexer() -> Lexer:
    return Lexer("~".__eq__, 2, [Rule(some(one_of(0)))])


@cache
def evomsa_recipe(lang: str | None, squeezed: bool = False) -> Recipe:
    words, chars = (range(0), range(1, 4)) if lang in ("zh", "ja") else (range(1, 3), range(2, 5))
    lexer = Lexer(lambda character: character == "~" or character.isspace(), 2, [Rule(some(one_of(0)))])
    return Recipe(_mappers()[1], lexer, words, chars, scanner=_SqueezingScanner if squeezed else _Scanner)

"""Building a pretrained dense model once, and keeping it in the user's cache folder."""

import os
import warnings
from contextlib import suppress
from pathlib import Path

import platformdirs
import xxhash

from termspace.models.base.saving import flatten, revive
from termspace.models.dense.layer import Layer
from termspace.models.pretrained.distilling import distil
from termspace.models.sparse.tfidf import TfIdf
from termspace.storage import container
from termspace.support.checks import check_whole
from termspace.text.languages.codes import check_language

#: Raise this when `distil` changes, so that no model is taken for a newer one.
_RECIPE = 1
_FEWEST_WORDS = 200


def cached_layer(lang: str, n_words: int, encoder: str | os.PathLike[str]) -> Layer:
    lang, n_words = check_language(lang), check_whole("n_words", n_words, least=_FEWEST_WORDS)
    encoder = os.path.abspath(encoder) if os.path.isdir(encoder) else os.fspath(encoder)
    folder = Path(os.environ.get("TERMSPACE_CACHE") or platformdirs.user_cache_dir("termspace")).expanduser()
    path = folder / f"dense-{_RECIPE}-{lang}-{n_words}-{xxhash.xxh32_hexdigest(os.fsencode(encoder))}.layer"
    with suppress(OSError, container.ModelFileError):  # Not built yet, or damaged since.
        return Layer.from_state(revive(container.read(path), lambda _: TfIdf, {}))
    layer = distil(lang, n_words, encoder)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        container.write(path, flatten(layer.to_state(), {}))
    except OSError as error:
        warnings.warn(
            f"The model is built, but could not be cached ({error}). Set TERMSPACE_CACHE to another folder.",
            stacklevel=3,
        )
    return layer

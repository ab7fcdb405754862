"""Building a pretrained dense model once, and keeping it in the user's cache folder."""

import os
import warnings
from contextlib import suppress
from pathlib import Path

import xxhash

from termspace.models.base.saving import flatten, revive
from termspace.models.dense.layer import Layer
from termspace.models.pretrained.distilling import distil
from termspace.storage import container
from termspace.support.checks import check_whole
from termspace.support.user_cache import user_cache_folder
from termspace.text.languages.codes import check_language

#: Raise this when `distil` changes, so that no model is taken for a newer one.
_RECIPE = 1
_FEWEST_WORDS = 200
#: A repository on the hub can change, and the same call must go on giving the same model.
_REVISIONS = {
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
}


def cached_layer(lang: str, n_words: int, encoder: str | os.PathLike[str]) -> Layer:
    lang, n_words = check_language(lang), check_whole("n_words", n_words, least=_FEWEST_WORDS)
    if os.path.isdir(encoder):
        name, revision = os.path.abspath(encoder), None
        edition: str | None = _listing(Path(encoder))
    else:
        name, _, asked = os.fspath(encoder).partition("@")
        revision = edition = asked or _REVISIONS.get(name)
    file = f"dense-{_RECIPE}-{lang}-{n_words}-{xxhash.xxh64_hexdigest(ascii((name, edition)).encode())}.layer"
    with suppress(OSError, container.ModelFileError):  # Not built yet, or damaged since.
        return Layer.from_state(revive(container.read(user_cache_folder() / file), {}))
    layer = distil(lang, n_words, name, revision)
    try:
        user_cache_folder().mkdir(parents=True, exist_ok=True)
        container.write(user_cache_folder() / file, flatten(layer.to_state(), {}))
    except OSError as error:
        warnings.warn(
            f"The model is built, but could not be cached ({error}). Set TERMSPACE_CACHE to another folder.",
            stacklevel=3,
        )
    return layer


def _listing(folder: Path) -> str:
    """Changes when an encoder is saved again into its folder."""
    files = sorted(path for path in folder.rglob("*") if path.is_file() and path.suffix != ".layer")
    return repr([(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in files])

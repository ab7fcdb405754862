"""People's files as texts."""

from termspace.files.corpus import Corpus
from termspace.files.reading import read

__all__ = ["Corpus", "read"]

"""Texts to vectors that people can read, in any script."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from termspace.classify.classifier import Classifier
    from termspace.cluster.clusters import Clusters
    from termspace.counts.counts import Counts
    from termspace.files import Corpus, read
    from termspace.loading import load
    from termspace.models.base.model import Model
    from termspace.models.base.saving import register
    from termspace.models.base.state import State
    from termspace.models.base.streaming import StreamingModel
    from termspace.models.base.vocabulary import Vocabulary
    from termspace.models.classes.class_tfidf import ClassTfIdf
    from termspace.models.classes.scores import Scores
    from termspace.models.dense.dense_bag_of_words import DenseBagOfWords
    from termspace.models.embeddings.doc2vec import Doc2Vec
    from termspace.models.embeddings.word2vec import Word2Vec
    from termspace.models.sparse.bag_of_words import BagOfWords
    from termspace.models.sparse.bm25 import BM25
    from termspace.models.sparse.dictionary import Dictionary
    from termspace.models.sparse.tfidf import TfIdf
    from termspace.models.topics.lda import LDA
    from termspace.models.topics.lsa import LSA
    from termspace.search.hits import Hit, fuse
    from termspace.search.index import Index
    from termspace.search.snippets import Snippet
    from termspace.storage.container import ModelFileError
    from termspace.support.errors import NotFittedError, OptionError
    from termspace.support.extras import MissingExtraError
    from termspace.support.parts import Parts
    from termspace.support.progress import show_progress
    from termspace.text.analyzer import Analyzer
    from termspace.text.languages.detect import detect_language
    from termspace.text.tokens import Tokens

__version__ = "0.2.0"
__all__ = [
    "BM25",
    "LDA",
    "LSA",
    "Analyzer",
    "BagOfWords",
    "ClassTfIdf",
    "Classifier",
    "Clusters",
    "Corpus",
    "Counts",
    "DenseBagOfWords",
    "Dictionary",
    "Doc2Vec",
    "Hit",
    "Index",
    "MissingExtraError",
    "Model",
    "ModelFileError",
    "NotFittedError",
    "OptionError",
    "Parts",
    "Scores",
    "Snippet",
    "State",
    "StreamingModel",
    "TfIdf",
    "Tokens",
    "Vocabulary",
    "Word2Vec",
    "detect_language",
    "fuse",
    "load",
    "read",
    "register",
    "show_progress",
]  # fmt: skip

# Each name is imported when first used, so that `termspace --help` does not wait for Numba.
_HOMES = {
    "Analyzer": "text.analyzer",
    "Tokens": "text.tokens",
    "Counts": "counts.counts",
    "Corpus": "files",
    "read": "files",
    "BagOfWords": "models.sparse.bag_of_words",
    "TfIdf": "models.sparse.tfidf",
    "BM25": "models.sparse.bm25",
    "Dictionary": "models.sparse.dictionary",
    "ClassTfIdf": "models.classes.class_tfidf",
    "DenseBagOfWords": "models.dense.dense_bag_of_words",
    "LSA": "models.topics.lsa",
    "LDA": "models.topics.lda",
    "Word2Vec": "models.embeddings.word2vec",
    "Doc2Vec": "models.embeddings.doc2vec",
    "Index": "search.index",
    "Hit": "search.hits",
    "fuse": "search.hits",
    "Snippet": "search.snippets",
    "Classifier": "classify.classifier",
    "Clusters": "cluster.clusters",
    "load": "loading",
    "Model": "models.base.model",
    "State": "models.base.state",
    "StreamingModel": "models.base.streaming",
    "Vocabulary": "models.base.vocabulary",
    "Parts": "support.parts",
    "register": "models.base.saving",
    "Scores": "models.classes.scores",
    "NotFittedError": "support.errors",
    "ModelFileError": "storage.container",
    "MissingExtraError": "support.extras",
    "_unpickle": "models.base.saving",
    "detect_language": "text.languages.detect",
    "OptionError": "support.errors",
    "show_progress": "support.progress",
}
_MODULES = ("explore", "plot", "report", "sklearn", "dask")


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f"termspace.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'termspace' has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"termspace.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return [*__all__]

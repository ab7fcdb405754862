"""A tree of JSON values and arrays in one safetensors file. docs/model-file.md has the layout."""

import json
import math
import mmap
import operator
import os
import re
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

import numpy as np
import xxhash
from numpy.typing import NDArray

from termspace.storage.atomic import PathLike, replacing

Arrays = dict[str, NDArray[Any]]

VERSION = 2
# Every file opens alike, so it is recognised and verified before any of it is parsed.
SIGNATURE = b'{"__metadata__":{"format":"termspace","version":"'
OPENING = SIGNATURE + b'%d","size":"%020d","checksum":"%32s"},'
OPENING_FIELDS = re.compile(rb'(\d{1,9})"(?:,"size":"(\d{20})","checksum":"(\w{32})")?')
OPENING_END = 8 + len(OPENING % (VERSION, 0, b""))
TREE = "tree.json"

DTYPES = {"BOOL": np.dtype(bool)} | {
    f"{kind.upper()}{8 * size}": np.dtype(f"<{kind}{size}")
    for kind, sizes in {"u": (1, 2, 4, 8), "i": (1, 2, 4, 8), "f": (2, 4, 8), "c": (8,)}.items()
    for size in sizes
}
DTYPE_NAMES = {dtype: name for name, dtype in DTYPES.items()}


class ModelFileError(ValueError):
    """A file is not a whole, unaltered model that this version can read."""


def write(path: PathLike, tree: Any) -> None:
    """Save nested dicts and lists of JSON values and arrays, atomically.

    Equal trees give equal bytes, so dicts come back sorted by key. Tuples come back as lists.
    """
    parts = encode(tree)
    with replacing(path) as draft, draft.open("wb") as file:
        file.writelines(parts)


def to_bytes(tree: Any) -> bytes:
    """What `write` would put in a file."""
    return b"".join(encode(tree))


def encode(tree: Any) -> list[memoryview]:
    arrays: Arrays = {}
    text = json.dumps(take_arrays(tree, "", arrays), ensure_ascii=False, separators=(",", ":"))
    arrays[TREE] = np.frombuffer(text.encode("utf-8", "surrogatepass"), np.uint8)
    # safetensors allows no gaps; with the widest items first, every array is aligned without them.
    arrays = dict(sorted(arrays.items(), key=lambda item: -item[1].itemsize))
    table = describe(arrays)
    table += b" " * (-(OPENING_END + len(table)) % 64)
    body = [memoryview(table), *(array.reshape(-1).view(np.uint8).data for array in arrays.values())]
    length = (OPENING_END - 8 + len(table)).to_bytes(8, "little")
    size = OPENING_END + sum(map(len, body))
    return [memoryview(opening(length, size, body)), *body]


def read(path: PathLike, *, mapped: bool = False) -> Any:
    """Load a tree. Its arrays are writable; `mapped` ones stay on disk, and changes never reach the file."""
    with Path(path).expanduser().open("rb") as file:
        size = os.fstat(file.fileno()).st_size
        start = file.read(OPENING_END)
        check_opening(path, start, size)
        if mapped:
            content = np.frombuffer(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY), np.uint8)
        else:
            file.seek(0)
            content = np.fromfile(file, np.uint8)
    return decode(path, content)


def from_bytes(content: bytes) -> Any:
    """Undo `to_bytes`."""
    check_opening("This pickle", content[:OPENING_END], len(content))
    return decode("This pickle", np.frombuffer(content, np.uint8).copy())


def decode(path: PathLike, content: NDArray[np.uint8]) -> Any:
    start = content[:OPENING_END].tobytes()
    version = next((n for n in range(1, VERSION) if start.startswith(SIGNATURE + b'%d"' % n, 8)), VERSION)
    if start != opening(start[:8], len(content), [content[OPENING_END:].data], version):
        raise damaged(path)
    try:
        arrays = find_arrays(content)
        return put_arrays(json.loads(arrays.pop(TREE).tobytes()), arrays)
    except (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError) as error:
        raise damaged(path) from error


def opening(length: bytes, size: int, body: list[memoryview], version: int = VERSION) -> bytes:
    """The first bytes of a file: the header's length, the format, the size and a checksum of the rest."""
    checksum = xxhash.xxh3_128(length)
    for part in body:
        checksum.update(part)
    return length + OPENING % (version, size, checksum.hexdigest().encode())


def check_opening(path: PathLike, start: bytes, size: int) -> None:
    signature = start[8 : 8 + len(SIGNATURE)]
    if size and not (signature and SIGNATURE.startswith(signature)):
        raise ModelFileError(
            f"{path} is not a termspace model. Give a model or an index that termspace saved."
        )
    fields = OPENING_FIELDS.match(start, 8 + len(SIGNATURE))
    if fields and int(fields[1]) > VERSION:
        raise ModelFileError(
            f"{path} was saved by a newer termspace, in format {int(fields[1])}; "
            f"this one reads format {VERSION}. Upgrade termspace."
        )
    if size < OPENING_END or (fields and fields[2] and size < int(fields[2])):
        raise ModelFileError(f"{path} is truncated: it ends after {size:,} bytes. Copy or save it again.")


def damaged(path: PathLike) -> ModelFileError:
    return ModelFileError(f"{path} was altered or damaged after it was saved. Copy or save it again.")


def can_hold(node: Any) -> bool:
    """Whether a tree may have a node of this kind."""
    if isinstance(node, np.ndarray | np.generic):
        return node.dtype.newbyteorder("<") in DTYPE_NAMES
    if isinstance(node, dict):
        return all(isinstance(key, str) for key in node)
    return node is None or isinstance(node, str | int | float | list | tuple)


def take_arrays(node: Any, place: str, arrays: Arrays) -> Any:
    """Copy a tree with None for each array, which goes into `arrays` under its place, as "/weights/0"."""
    if isinstance(node, np.generic):
        node = node.item()
    if not can_hold(node):
        kind = f"array of {node.dtype}" if isinstance(node, np.ndarray) else type(node).__name__
        raise TypeError(
            f"Cannot save the {kind} at {place or '/'}: a model file holds only JSON values, lists, "
            "dicts with text keys, and arrays of numbers."
        )
    if isinstance(node, np.ndarray):
        arrays[place] = np.asarray(node, node.dtype.newbyteorder("<"), order="C")
        return None
    # A long list of terms needs no walk.
    if isinstance(node, list | tuple) and not set(map(type, node)) <= {str, int, float}:
        return [take_arrays(item, f"{place}/{index}", arrays) for index, item in enumerate(node)]
    if isinstance(node, dict):
        return {key: take_arrays(node[key], f"{place}/{escape(key)}", arrays) for key in sorted(node)}
    return node


def put_arrays(tree: Any, arrays: Arrays) -> Any:
    """Undo `take_arrays`."""
    root = [tree]
    for place, array in arrays.items():
        parent: Any = root
        key: int | str = 0
        for step in place.split("/")[1:]:
            parent = parent[key]
            key = int(step) if isinstance(parent, list) else unquote(step, errors="surrogatepass")
        parent[key] = array
    return root[0]


def escape(key: str) -> str:
    return quote(key, safe="", errors="surrogatepass")


def describe(arrays: Arrays) -> bytes:
    """The safetensors header after its metadata: each array's type, shape and place in the data."""
    table = {}
    offset = 0
    for name, array in arrays.items():
        span = [offset, offset + array.nbytes]
        table[name] = {"dtype": DTYPE_NAMES[array.dtype], "shape": array.shape, "data_offsets": span}
        offset += array.nbytes
    return json.dumps(table, separators=(",", ":")).encode().removeprefix(b"{")


def find_arrays(content: NDArray[np.uint8]) -> Arrays:
    """Views of the arrays that the header describes. A checksum can be forged, so the spans are checked."""
    data_start = 8 + int.from_bytes(content[:8].tobytes(), "little")
    table = json.loads(b"{" + content[OPENING_END:data_start].tobytes())
    arrays = {}
    offset = 0
    for name, entry in table.items():
        dtype = DTYPES[entry["dtype"]]
        shape = [operator.index(side) for side in entry["shape"]]
        stop = offset + dtype.itemsize * math.prod(shape)
        arrays[name] = content[data_start + offset : data_start + stop].view(dtype).reshape(shape)
        if entry["data_offsets"] != [offset, stop] or stop < offset or not arrays[name].flags.aligned:
            raise ValueError(f"{name} is out of place")
        offset = stop
    return arrays

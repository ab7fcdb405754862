import json
import pickle
import random
import signal
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
import xxhash
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as npst

from termspace.storage.container import ModelFileError, read, write

TREE = {
    "name": "año \ud800",
    "flags": np.array([True, False, True]),
    "layers": [{"a/b": np.arange(6.0).reshape(2, 3)}, None, np.zeros((0, 4), np.int32)],
}

keys = st.text(st.sampled_from('a/%0é\ud83d\ude00\0"'), max_size=3)
dtypes = (
    npst.boolean_dtypes() | npst.integer_dtypes() | npst.unsigned_integer_dtypes() | npst.floating_dtypes()
)
arrays = npst.arrays(dtypes, npst.array_shapes(min_dims=0, min_side=0, max_side=3))
leaves = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | keys | arrays
trees = st.recursive(leaves, lambda inner: st.lists(inner) | st.dictionaries(keys, inner), max_leaves=8)


@pytest.fixture
def saved(tmp_path):
    write(tmp_path / "model", TREE)
    return tmp_path / "model"


def assert_same(got, expected):
    assert type(got) is type(expected)
    if isinstance(expected, np.ndarray):
        np.testing.assert_array_equal(got, expected.astype(expected.dtype.newbyteorder("=")), strict=True)
        assert (got.flags.writeable, got.flags.aligned, got.flags.c_contiguous) == (True, True, True)
    elif isinstance(expected, dict):
        assert list(got) == sorted(expected)
        assert_same(list(got.values()), [expected[key] for key in got])
    elif isinstance(expected, list):
        for pair in zip(got, expected, strict=True):
            assert_same(*pair)
    else:
        assert got == expected


@settings(derandomize=True, deadline=None, max_examples=120)
@given(trees, st.booleans())
def test_a_tree_comes_back_as_it_was(tmp_path_factory, tree, mapped):
    path = tmp_path_factory.getbasetemp() / "tree"
    write(path, tree)
    assert_same(read(path, mapped=mapped), tree)


def test_equal_trees_give_equal_bytes_whatever_their_order_in_memory(tmp_path):
    grid = np.arange(12).reshape(3, 4)
    write(tmp_path / "a", {"x": grid, "y": [1, 2.5], "z": grid[0, ::2].copy()})
    write(tmp_path / "b", {"z": grid[0, ::2], "y": (np.int8(1), 2.5), "x": np.asfortranarray(grid)})
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


def test_safetensors_reads_the_file(saved):
    tensors = pytest.importorskip("safetensors.numpy").load_file(saved)
    assert tensors["/layers/0/a%2Fb"].tolist() == [[0, 1, 2], [3, 4, 5]]
    assert json.loads(tensors["tree.json"].tobytes())["name"] == TREE["name"]


def test_changing_a_mapped_array_leaves_the_file_alone(saved):
    read(saved, mapped=True)["flags"][:] = False
    assert_same(read(saved), TREE)


def test_a_mapped_tree_outlives_the_replacement_of_its_file(saved):
    tree = read(saved, mapped=True)
    write(saved, {"flags": tree["flags"][::-1]})
    assert_same(tree, TREE)


def test_big_arrays_are_not_copied_by_writing_or_mapping(tmp_path):
    big = np.ones(2_000_000)
    tracemalloc.start()
    write(tmp_path / "big", [big])
    read(tmp_path / "big", mapped=True)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < big.nbytes / 10


@pytest.mark.parametrize("leaf", [{1: 2}, {3}, np.array(["a"]), np.array([None]), print, b"a"])
def test_what_json_cannot_hold_is_refused_with_its_place(tmp_path, leaf):
    with pytest.raises(TypeError, match="at /options/1"):
        write(tmp_path / "model", {"options": [0, leaf]})
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("mapped", [False, True])
def test_a_change_to_any_byte_is_noticed(saved, mapped):
    whole = saved.read_bytes()
    for place in range(len(whole)):
        saved.write_bytes(whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :])
        with pytest.raises(ModelFileError, match="altered" if not 8 <= place < 90 else None):
            read(saved, mapped=mapped)


def test_added_bytes_are_noticed(saved):
    saved.write_bytes(saved.read_bytes() + b"\n")
    with pytest.raises(ModelFileError, match="altered"):
        read(saved)


def test_a_file_cut_anywhere_is_called_truncated(saved):
    whole = saved.read_bytes()
    for size in [0, *range(9, len(whole))]:
        saved.write_bytes(whole[:size])
        with pytest.raises(ModelFileError, match="is truncated"):
            read(saved, mapped=True)


@pytest.mark.parametrize(
    "content", [b"hi", b"id,text\n1,hello\n", pickle.dumps(TREE), b"\2" + bytes(7) + b"{}"]
)
def test_another_kind_of_file_is_called_foreign(saved, content):
    saved.write_bytes(content)
    with pytest.raises(ModelFileError, match="not a termspace model"):
        read(saved)


def test_a_newer_format_asks_for_an_upgrade(saved):
    saved.write_bytes(saved.read_bytes().replace(b'"version":"2","size"', b'"version":"12","other"'))
    with pytest.raises(ModelFileError, match=r"newer termspace, in format 12.*Upgrade"):
        read(saved)


def forge(whole, rng):
    """Damage the table or the tree, then make the size and checksum fit, as docs/model-file.md gives them."""
    start = whole.index(b"},") + 2
    end = 8 + int.from_bytes(whole[:8], "little")
    parts = [bytearray(whole[start:end]), bytearray(whole[end:])]
    part = rng.choice(parts)
    place = rng.randrange(len(part))
    pieces = [b"", b"-", b"0", b"9" * 20, b"1e9", b'"', b"[", b"null", b"/", b"\xff", b"[" * 5000]
    part[place : place + rng.randrange(3)] = rng.choice(pieces)
    parts[0] += b" " * (-(start + len(parts[0])) % 8)
    length, body = (start - 8 + len(parts[0])).to_bytes(8, "little"), b"".join(parts)
    fields = (start + len(body), xxhash.xxh3_128_hexdigest(length + body).encode())
    return length + whole[8 : whole.index(b'"size"')] + b'"size":"%020d","checksum":"%s"},' % fields + body


def test_a_forged_checksum_gives_a_tree_or_a_clear_error(saved):
    whole, rng, refused = saved.read_bytes(), random.Random(0), 0
    for _ in range(1000):
        saved.write_bytes(forge(whole, rng))
        try:
            read(saved)
        except ModelFileError:
            refused += 1
    assert 500 < refused < 1000


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file size")
@pytest.mark.parametrize("killed", [True, False])
def test_a_kill_or_a_full_disk_during_a_write_leaves_the_earlier_file_whole(saved, killed):
    script = f"""
import resource, signal, sys, numpy
from termspace.storage.container import write
sys.dont_write_bytecode = True
signal.signal(signal.SIGXFSZ, signal.{"SIG_DFL" if killed else "SIG_IGN"})
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))
write(sys.argv[1], numpy.ones(100_000))
"""
    result = subprocess.run([sys.executable, "-c", script, saved], capture_output=True, text=True)
    if killed:
        assert result.returncode == -signal.SIGXFSZ
    else:
        assert f"Cannot write {saved}: file too large" in result.stderr
        assert list(saved.parent.iterdir()) == [saved]
    assert_same(read(saved), TREE)

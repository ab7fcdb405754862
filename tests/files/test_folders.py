import gzip

import pytest

from termspace.files import read


@pytest.fixture
def root(tmp_path):
    files = {
        "bad/2.txt": "Llegó frío\ny sin azúcar, qué lástima".encode("cp1252"),
        "good/1.TXT": b"1 < 2",
        "good/may/3.txt.gz": gzip.compress(b"zipped"),
        "good/empty.txt": b"",
        "good/photo.jpg": b"\xff\xd8",
        "good/._1.txt": b"\0\5",
        ".cache/4.txt": b"hidden",
    }
    root = tmp_path / "reviews [2024]"
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)
    return root


def test_each_file_is_a_text_and_its_sub_folder_the_label(root):
    corpus = read(root)
    assert list(corpus) == ["Llegó frío\ny sin azúcar, qué lástima", "1 < 2", "", "zipped"]
    assert corpus.ids == ["bad/2.txt", "good/1.TXT", "good/empty.txt", "good/may/3.txt.gz"]
    assert corpus.labels == ["bad", "good", "good", "good"]
    assert corpus.paths == [root / name for name in corpus.ids]
    assert corpus.skipped_files == [
        root / name for name in (".cache/4.txt", "good/._1.txt", "good/photo.jpg")
    ]
    assert (corpus.is_html, corpus.text_column) == (False, None)


def test_a_flat_folder_has_no_labels(root):
    assert read(root / "bad").labels is None


def test_a_glob_reads_as_the_shells_list_of_its_matches(root, monkeypatch):
    monkeypatch.chdir(root)
    for paths in ("*/*.txt", root / "*/*.txt", ["bad/2.txt", "good/empty.txt"]):
        assert (read(paths).ids, read(paths).labels) == (["bad/2.txt", "good/empty.txt"], ["bad", "good"])


def test_among_pages_a_plain_text_is_escaped(root):
    (root / "good/0.html").write_text("<p>Hi\nthere</p>")
    assert read(root).is_html
    assert list(read(root / "good"))[:2] == ["<p>Hi\nthere</p>", "1 &lt; 2"]
    assert list(read(root / "good/0.html")) == ["<p>Hi\nthere</p>"]


def test_no_match_is_an_error(root):
    with pytest.raises(FileNotFoundError, match=r"No document or table matches"):
        read(root / "*/*.jpg")


def test_each_file_has_its_own_encoding(tmp_path):
    texts = ["Всё хорошо", "Доставка опоздала на два дня, но курьер извинился."]
    for number, text in enumerate(texts):
        (tmp_path / f"{number}.txt").write_bytes(text.encode("cp1251"))
    (tmp_path / "8.txt").write_bytes("año".encode())
    (tmp_path / "9.txt").write_bytes("Нет".encode("utf-16"))
    assert list(read(tmp_path)) == [*texts, "año", "Нет"]

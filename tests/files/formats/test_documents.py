from zipfile import ZipFile

import pytest

from termspace.files import read
from termspace.files.formats.documents import join_broken_words


def pdf(*lines):
    """One page. PDFium does without the table of offsets."""
    page = "BT /F 12 Tf 14 TL 50 700 Td " + " ".join(f"({line}) Tj T*" for line in lines) + " ET"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R/Resources<</Font<</F 5 0 R>>>>>>",
        f"<</Length {len(page)}>>\nstream\n{page}\nendstream",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>",
    ]
    body = "".join(f"{number} 0 obj\n{content}\nendobj\n" for number, content in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R>>\n%%EOF".encode("cp1252")


def save_docx(path, *paragraphs):
    body = "".join(f"<w:p><w:r><w:t>{text}</w:t></w:r></w:p>" for text in paragraphs)
    space = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    with ZipFile(path, "w") as archive:
        archive.writestr(
            "word/document.xml", f'<w:document xmlns:w="{space}"><w:body>{body}</w:body></w:document>'
        )


def test_markdown_word_and_pdf_are_a_text_each(saved, tmp_path):
    saved("# Título\n\nUno", "a.md")
    save_docx(tmp_path / "b.docx", "Año</w:t><w:br/><w:t>nuevo", "1 &lt; 2")
    saved(pdf("La aten-", "ción y el Wi-", "Fi fueron", "buenos"), "c.pdf")
    corpus = read(tmp_path)
    assert corpus.ids == ["a.md", "b.docx", "c.pdf"]
    assert list(corpus) == ["# Título\n\nUno", "Año\nnuevo\n\n1 < 2", "La atención y el Wi-Fi fueron\nbuenos"]
    assert list(read(tmp_path / "b.docx")) == ["Año\nnuevo\n\n1 < 2"]


@pytest.mark.parametrize(
    ("broken", "whole"),
    [
        ("infor-\nmation", "information"),
        ("обслу\u00ad\nживание", "обслуживание"),
        ("COVID-\n19", "COVID-19"),
        ("服务\n很好", "服务很好"),
        ("good -\nbad", "good -\nbad"),
    ],
)
def test_a_word_that_a_line_end_broke_is_joined(broken, whole):
    assert join_broken_words(broken) == whole


@pytest.mark.parametrize("name", ["a.pdf", "a.docx"])
def test_a_damaged_document_is_named(saved, name):
    with pytest.raises(ValueError, match=f"{name} cannot be read"):
        list(read(saved("not one", name)))


def test_a_scan_is_pointed_out(saved):
    with pytest.warns(UserWarning, match="OCR"):
        assert list(read(saved(pdf(), "a.pdf"))) == [""]

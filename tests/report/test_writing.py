import base64
import csv
import gzip
import json
import random
import re
import subprocess
import sys
from itertools import islice
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

import termspace as ts
from termspace.cli import main
from termspace.report import Summary, write_report
from termspace.report.names import short_names
from termspace.report.wording import Wording

EXAMPLE = Path(__file__).parents[2] / "examples" / "answers.csv"
ROWS = list(csv.DictReader(EXAMPLE.read_text(encoding="utf-8").splitlines()))
ANSWERS, SHOPS = [row["respuesta"] for row in ROWS], [row["tienda"] for row in ROWS]
CHINESE = """房间很干净，服务态度很好 酒店位置不错，房间太小 早餐很丰富，服务员热情 房间隔音不好 位置很方便，离地铁很近
前台服务态度差 价格有点贵，早餐一般 我们的酒店很安静 停车不方便 我们觉得价格便宜，房间干净""".split()  # noqa: SIM905


class Page:
    def __init__(self, path, summary=None):
        self.html, self.summary = path.read_text(encoding="utf-8"), summary
        self.tree = LexborHTMLParser(self.html)
        line, _, self.planes = gzip.decompress(base64.b64decode(self.text("#data"))).partition(b"\n")
        self.data = json.loads(line)
        self.words, self.phrases = (
            {
                row.css_first("bdi").text(): int(row.css_first(".figure").text().replace(",", ""))
                for row in card.css(".row")
            }
            for card in self.tree.css(".ranking")
        )

    @property
    def texts(self):
        data, width = self.data, self.data["widths"][0]
        planes = np.frombuffer(self.planes, np.uint8).reshape(-1, sum(data["sizes"]))
        gaps, words = (256 ** np.arange(len(own)) @ own for own in (planes[:width], planes[width:]))
        pieces = (data["gaps"][gap] + data["spellings"][word] for gap, word in zip(gaps, words, strict=True))
        return ["".join(islice(pieces, size)) for size in data["sizes"]]

    def text(self, selector):
        return " ".join(self.each(selector))

    def each(self, selector):
        return [node.text() for node in self.tree.css(selector)]

    def has(self, selector):
        return bool(self.tree.css(selector))


@pytest.fixture
def report(tmp_path):
    def report(texts, **options):
        return Page(
            tmp_path / "r.html", write_report(texts, tmp_path / "r.html", **{"page_lang": "en"} | options)
        )

    return report


def holding(pattern, texts=ANSWERS):
    return sum(bool(re.search(rf"\b(?:{pattern})\b", text, re.IGNORECASE)) for text in texts)


def test_the_example_is_counted_right(report):
    page = report(ts.read(EXAMPLE, text="respuesta", label="tienda"))
    assert page.summary == Summary(150, 5, "es", True, 5, len(page.tree.css("#topics article")), 145)
    assert page.words["fila"] == holding("fila")
    assert report(ANSWERS, reduce="lemma").words["fila"] == holding("filas?")
    assert page.phrases["atención al cliente"] == holding("atención al cliente")
    assert page.phrases["caja abierta"] >= holding("caja abierta")
    assert page.texts == list(filter(None, ANSWERS))
    assert "3×Todo bien, gracias." in page.text("#repeats")


def test_a_label_shows_its_words_with_their_true_shares(report):
    page = report(ANSWERS, labels=SHOPS)
    card = next(card for card in page.tree.css("#labels article") if card.css_first("h3").text() == "Centro")
    rows = {row.css_first("bdi").text(): [x.text() for x in row.css(".figure")] for row in card.css("a.row")}
    here, others = (
        [r["respuesta"] for r in ROWS if r["respuesta"] and (r["tienda"] == "Centro") is inside]
        for inside in (True, False)
    )
    assert rows["fila"] == [
        f"{holding('fila', here) / len(here):.0%}",
        f"{holding('fila', others) / len(others):.0%}",
    ]


@pytest.mark.parametrize("options", [{}, {"reduce": "stem", "strip_accents": True}])
def test_every_term_is_written_as_in_some_text(report, options):
    terms = [node.text() for node in report(ANSWERS, labels=SHOPS, **options).tree.css(".row bdi, .chip bdi")]
    assert len(terms) > 100
    assert all(holding(re.escape(term)) or not term[0].isalpha() for term in terms)


def test_random_labels_are_said_to_have_nothing_apart(report):
    page = report(ANSWERS, labels=random.Random(0).sample(SHOPS, len(SHOPS)))
    assert page.text("#labels h2") == "Nothing sets the labels apart"
    assert not page.has("#labels .row, #labels blockquote, #topics .home")


@pytest.mark.parametrize("reduce", [None, "lemma"])
def test_python_the_command_line_and_the_report_give_the_same_answers(report, capsys, reduce):
    def command(*words):
        assert main([*words, str(EXAMPLE), "--json", *(["--reduce", reduce] if reduce else [])]) == 0
        return json.loads(capsys.readouterr().out)

    analyzer = reduce and ts.Analyzer("es", reduce=reduce, urls="drop", mentions="drop", numbers="drop")
    page = report(ANSWERS, labels=SHOPS, reduce=reduce)
    for shown, (fewest, most) in ((page.words, (1, 1)), (page.phrases, (2, 4))):
        top = ts.explore.top_terms(ANSWERS, words=(fewest, most), analyzer=analyzer)
        assert command("terms", "-n", "20", "--words", f"{fewest}-{most}") == top.to_dict("records")
        assert list(shown.items()) == list(zip(top["term"], top["texts"], strict=True))
    key = ts.explore.keyness(ANSWERS, SHOPS, 10, analyzer=analyzer)
    assert command("terms", "--label", "tienda") == key.to_dict("records")
    cards = {
        card.css_first("h3").text(): [term.text() for term in card.css(".row bdi")]
        for card in page.tree.css("#labels article")
    }
    assert cards == key.groupby("label")["term"].agg(list).to_dict()
    assert command("phrases") == ts.explore.collocations(ANSWERS, analyzer=analyzer).to_dict("records")


def test_function_words_and_remains_of_links_lead_nothing(report):
    page = report(
        [f"RT @tienda {text} https t co https://t.co/x{n} t.co &amp;" for n, text in enumerate(ANSWERS)]
    )
    shown = {node.text() for node in page.tree.css(".row bdi, .chip bdi")}
    assert "pedido" in shown
    assert not shown & {"de", "la", "muy", "pero", "https", "t", "co", "t co", "rt", "amp", "@tienda"}


def test_a_mix_of_languages_hides_the_function_words_of_each(report):
    english = [
        f"The {thing} is in the shop and it was {how}"
        for thing in ("bread", "queue")
        for how in ("long", "good", "cold")
    ]
    german = [
        f"Das {thing} ist in dem Laden und es war {how}"
        for thing in ("Brot", "Obst")
        for how in ("alt", "gut", "kalt")
    ]
    page = report([*english, *german, *ANSWERS[:6]])
    assert (page.summary.lang, "Unclear" in page.text(".facts")) == (None, True)
    assert {"shop", "laden"} <= page.words.keys()
    assert not page.words.keys() & {"the", "is", "das", "und", "de", "el"}


def test_chinese_gets_words_and_not_characters_or_chance_pairs(report):
    page = report(CHINESE)
    assert page.words == {word: sum(word in text for text in CHINESE) for word in page.words}
    assert {"房间", "价格", "早餐", "酒店"} <= page.words.keys()
    assert "服务态度" in page.phrases
    assert not page.words.keys() & {"房", "务态", "务态度", "我们"}


def test_a_short_answer_that_many_repeat_is_a_phrase_and_a_copied_sentence_is_not(report):
    page = report(
        [*ANSWERS, *["Sin comentarios"] * 9, *["Gana dinero fácil desde casa con nuestro método"] * 9]
    )
    assert page.phrases["sin comentarios"] == 9
    assert not any("dinero" in phrase for phrase in page.phrases)


def test_a_list_of_stop_words_is_hidden_as_well(report):
    assert not report(ANSWERS, stop_words=["pedido"]).words.keys() & {"pedido", "de"}
    assert "de" in report(ANSWERS, stop_words=False).words


def test_html_is_shown_as_its_visible_text(report):
    page = report([f"<p>{text}</p><script>oculto</script>" for text in ANSWERS[:20]], html=True)
    assert page.texts == list(filter(None, ANSWERS[:20]))


def test_the_map_is_that_of_explore(report):
    page, places = report(ANSWERS), ts.explore.text_map(ANSWERS).drop_duplicates(["x", "y"])
    assert [page.texts[dot] for dot in page.data["dots"]] == [ANSWERS[row] for row in places.id]
    xs = [float(dot.attributes["cx"].rstrip("%")) for dot in page.tree.css("circle")]
    assert xs == pytest.approx((2.5 + 95 * places.x).tolist(), abs=0.06)


def test_twenty_texts_without_labels_have_topics_and_a_map(report):
    page = report(ANSWERS[:20])
    assert (page.has("#topics blockquote"), page.has("circle"), page.has("#labels")) == (True, True, False)


@pytest.mark.parametrize(
    "texts",
    [
        ["hola"],
        ["!!!", "..."],
        list("123456789"),
        ["de la", "y el"] * 9,
        ["Todo muy bien en la tienda"] * 50,
        ["a\ud800 b\0c"] * 2,
    ],
)
def test_texts_with_next_to_nothing_in_them_still_make_a_page(report, texts):
    page = report(texts, labels=[n % 2 for n in range(len(texts))])
    assert len(page.texts) == page.summary.n_texts == len(texts)


def test_answers_that_are_all_function_words_are_shown(report):
    assert report(["sí", "no", "no"] * 10, lang="es").words == {"no": 20, "sí": 10}


def test_missing_labels_are_counted_and_numbers_keep_their_order(report):
    page = report(
        list(filter(None, ANSWERS))[:140], labels=[10.0, 10.0, 9.0, None, float("nan"), " ", 2.0] * 20
    )
    assert [node.text() for node in page.tree.css("#labels h3")] == ["2", "9", "10"]
    assert "60 texts without" in page.text(".facts")


def test_hundreds_of_labels_are_cut_down_and_the_page_says_so(report):
    page = report(ANSWERS * 6, labels=[f"shop {n % 400}" for n in range(900)])
    assert len(page.tree.css("#labels article")) == 300
    assert "300 largest of" in page.text("#labels .lead")
    assert len(page.tree.css(".heatmap tr")) == 21


def test_past_its_limits_it_samples_from_all_over_and_says_where(report, monkeypatch, small_batches):
    monkeypatch.setattr("termspace.report.source.MOST_TEXTS", 600)
    monkeypatch.setattr("termspace.report.findings.MAP_SAMPLE", (200, 10**6))
    texts = [f"{text} n{n}" for n, text in enumerate(ANSWERS * 40)]
    page = report(iter(texts), labels=[n // 3000 for n in range(6000)], ids=range(6000))
    assert [texts[int(id)].strip() for id in page.data["ids"]] == page.texts
    assert page.data["labelOf"] == [int(id) // 3000 for id in page.data["ids"]]
    assert 250 < sum(page.data["labelOf"]) < 350
    assert "random sample of 600 texts" in page.text(".masthead")
    assert all("random sample of 600" in lead for lead in page.each(".lead"))
    assert all(size.endswith("in the sample") for size in page.each("#labels header a, .size"))


def test_the_topics_are_those_of_the_command_and_of_python(report, capsys, monkeypatch):
    monkeypatch.setattr("termspace.models.topics.themes.is_weak", lambda own: own < np.median(own))
    assert main(["topics", str(EXAMPLE), "--json", "--topics", "14"]) == 0
    listed, page = json.loads(capsys.readouterr().out), report(ts.read(EXAMPLE), n_topics=14)
    table = ts.explore.topics(ANSWERS, 14).describe(ANSWERS)
    assert [(row["name"], row["size"]) for row in listed] == list(
        zip(table["name"], table["size"], strict=True)
    )
    cards = {card.css_first(".number").text(): card for card in page.tree.css("#topics article")}
    assert len(cards) == 14
    assert 0 < table["weak"].sum() < 14
    for row in listed:
        card = cards[f"Topic {row['topic']}"]
        assert [card.css_first(part).text() for part in ("h3", ".size", ".stability")] == [
            row["name"], f"{row['size']} texts", f"stability {row['stability']:.2f}"
        ]  # fmt: skip
        assert [chip.text() for chip in card.css(".chip")] == row["terms"]
        assert float(card.css_first(".share").text()[:-1]) == pytest.approx(100 * row["share"], abs=0.5)
        legend = page.text(f'.legend [href="#topic={row["topic"]}"]')
        assert bool(card.css(".badge")) == legend.endswith("(weak)") == row["weak"]


def test_long_texts_stay_whole_until_the_page_is_full_and_then_the_longest_are_cut(report, monkeypatch):
    rng = random.Random(0)
    texts = [" ".join(map(str, rng.choices(range(3000), k=8000 if n < 5 else 9))) for n in range(30)]
    assert report(texts, lang="es").texts == texts
    monkeypatch.setattr("termspace.report.payload.MOST_BYTES", 80_000)
    page = report(texts, lang="es")
    assert 50_000 < len(page.text("#data")) <= 84_000
    assert page.texts[5:] == texts[5:]
    assert all(whole.startswith(cut + " ") for whole, cut in zip(texts[:5], page.texts, strict=False))
    assert page.data["cut"] == {str(row): len(texts[row]) - len(page.texts[row]) for row in range(5)}
    assert "5 texts are cut" in page.text(".notes")


def test_without_texts_the_page_holds_no_text_no_id_and_no_link_to_one(report):
    corpus = ts.read(EXAMPLE, label="tienda")
    whole, page = report(corpus), report(corpus, include_texts=False)
    content = page.html + json.dumps(page.data, ensure_ascii=False)
    assert not [text for text in ANSWERS if len(text) > 30 and text[:30] in content]
    assert not re.search(r"\bR\d{3}\b", content.replace(page.text("#data"), ""))
    assert (set(page.data), page.planes) == ({"tables", "guard"}, b"")
    assert not page.has('blockquote, input, a[href*="="]')
    assert page.each(".figure:not(.variant *), .share") == whole.each(".figure:not(.variant *), .share")


def test_the_page_speaks_spanish_when_the_texts_do_unless_told(report):
    def heading(texts, lang):
        page = report(texts, page_lang=lang)
        return page.tree.css_first("html").attributes["lang"], page.text("#terms h2")

    assert heading(ANSWERS, None) == heading(CHINESE, "es") == ("es", "Términos más frecuentes")
    assert heading(CHINESE, None) == heading(ANSWERS, "en") == ("en", "Top terms")


def test_each_language_has_every_phrase_with_the_same_fields():
    def fields(lang):
        phrases = Wording(lang).phrases
        return {key: (type(said), set(re.findall(r"\{\w+\}", str(said)))) for key, said in phrases.items()}

    assert fields("es") == fields("en")


def test_only_none_and_all_are_shown_as_0_and_100_per_cent():
    shares = [0, 0.0004, 0.0625, 0.125, 0.996, 1]
    assert list(map(Wording("es").percent, shares)) == ["0%", "<0,1%", "6,3%", "13%", ">99%", "100%"]


@pytest.mark.parametrize(
    ("heads", "ids", "shown"),
    [
        ("ResponseId", ["R_7", "R_9"], "ResponseId"),
        ("Id encuesta", ["7", "9"], "Id encuesta"),
        ("store_id", ["7", "7"], None),
        ("id", ["7", ""], None),
        ("paid", ["7", "9"], None),
    ],
)
def test_a_column_is_taken_for_ids_only_if_it_plainly_holds_them(report, tmp_path, heads, ids, shown):
    (tmp_path / "a.csv").write_text(f"{heads},answer\n{ids[0]},Fresh bread\n{ids[1]},Long queue\n")
    data = report(ts.read(tmp_path / "a.csv", text="answer"), lang="en").data
    assert (data["ids"] and (data["idName"], data["ids"])) == (shown and (shown, ids))


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_with_no_id_a_text_has_the_row_that_a_spreadsheet_shows(report, tmp_path, suffix):
    rows = [
        [],
        ["May survey"],
        [],
        ["grade", "your\nanswer"],
        [1, "Fresh\nbread"],
        [2, ""],
        [],
        [3, "Long queue"],
    ]
    path = tmp_path / f"a.{suffix}"
    if suffix == "csv":
        with path.open("w", newline="") as file:
            csv.writer(file).writerows(rows)
    else:
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(path)
    page = report(ts.read(path, text="your\nanswer"), lang="en")
    assert (page.data["numberName"], np.cumsum(page.data["numberSteps"]).tolist()) == ("row", [5, 8])


def test_long_labels_that_share_a_beginning_are_told_apart(report):
    start = "Centro de atención a clientes de la zona metropolitana"
    page = report(ANSWERS, labels=[f"{start}, {shop}" for shop in SHOPS], label_name="¿En qué tienda compró?")
    for names in (page.each(".of-label li"), page.each(".heatmap [scope=row]")):
        assert sorted(shop for name in names for shop in set(SHOPS) if name.endswith(shop)) == sorted(
            set(SHOPS)
        )
        assert max(map(len, names)) <= 36
    assert page.text("#labels h2") == "What sets each label apart"
    assert "Labels: ¿En qué tienda compró?" in page.text(".columns")


@given(
    st.lists(
        st.lists(st.sampled_from(["a", "b", " ", "x" * 30, "long words " * 4])).map("".join), unique=True
    )
)
def test_short_names_are_as_distinct_as_the_names(names):
    assert len(set(short_names(names, 36))) == len(names)


def test_the_command_takes_dates_and_weights_and_can_leave_the_texts_out(tmp_path, capsys):
    (tmp_path / "a.csv").write_text(
        "answer,day,w\nlate bus,31/01/2024,3\nlater bus,01/03/2024,1\nlatest,,4\n"
    )
    command = [
        "report",
        str(tmp_path / "a.csv"),
        "--text",
        "answer",
        "--lang",
        "en",
        "-o",
        str(tmp_path / "r.html"),
    ]
    assert main([*command, "--date", "day", "--period", "month", "--weight", "w", "--no-texts"]) == 0
    tables = Page(tmp_path / "r.html").data["tables"]
    assert {row[0]: row[1:3] for row in tables["words"]["rows"]} == {
        "bus": [2, 0.5], "latest": [1, 0.5], "late": [1, 0.375], "later": [1, 0.125]
    }  # fmt: skip
    assert tables["sizes-trends"]["rows"] == [["2024-01-01", 1], ["2024-03-01", 1]]
    assert main([*command, "--date", "w"]) == main([*command, "--weight", "day"]) == 1
    assert re.findall(r"error: (--\w+) must", capsys.readouterr().err) == ["--date", "--weight"]


def test_the_page_is_the_same_whatever_the_number_of_threads(tmp_path, small_batches):
    for n_jobs in (1, 3):
        write_report(ANSWERS, tmp_path / f"{n_jobs}.html", labels=SHOPS, n_jobs=n_jobs)
    assert (tmp_path / "1.html").read_bytes() == (tmp_path / "3.html").read_bytes()


@pytest.mark.parametrize(
    ("texts", "options", "message"),
    [
        ([], {}, "there are no texts"),
        ([" ", None], {}, "all 2 texts are blank"),
        (ANSWERS, {"labels": ["a"]}, "150 texts but 1 labels"),
        (ANSWERS, {"chars": (3, 5)}, "shows words and phrases"),
        (ANSWERS, {"page_lang": "fr"}, "page_lang"),
        (ANSWERS, {"period": "day"}, "needs the dates"),
        (ANSWERS, {"dates": [None] * 150}, "No text has a date"),
        (ANSWERS, {"weights": [-1] * 150}, "from 0 up"),
        (ANSWERS * 4, {"dates": np.arange(600).astype("M8[D]"), "period": "day"}, "at most 500"),
        (ANSWERS, {"n_topics": 321}, "at most 320 topics"),
        (ANSWERS[:4], {"n_topics": 9}, "n_topics=9 is more than"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_written(tmp_path, texts, options, message):
    with pytest.raises(ValueError, match=message):
        write_report(texts, tmp_path / "r.html", **options)
    assert not list(tmp_path.iterdir())


def test_it_never_replaces_its_input(tmp_path):
    path = tmp_path / "texts.txt"
    path.write_text("one\ntwo\n")
    with pytest.raises(ValueError, match="would replace the input"):
        write_report(ts.read(path), path)
    assert path.read_text() == "one\ntwo\n"


def test_it_needs_no_optional_package(tmp_path):
    code = (
        "import sys; sys.modules.update(dict.fromkeys(['matplotlib', 'PIL', 'sklearn', 'icu4py', 'wordfreq']));"
        "import termspace as ts; from termspace.report import write_report;"
        "write_report(ts.read(sys.argv[1], text='respuesta', label='tienda'), sys.argv[2])"
    )
    subprocess.run([sys.executable, "-c", code, EXAMPLE, tmp_path / "r.html"], check=True)
    assert "estacionamiento" in (tmp_path / "r.html").read_text(encoding="utf-8")

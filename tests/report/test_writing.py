import base64
import csv
import gzip
import json
import random
import re
import subprocess
import sys
from pathlib import Path

import pytest
from selectolax.lexbor import LexborHTMLParser

import termspace as ts
from termspace.cli import main
from termspace.report import Summary, write_report

EXAMPLE = Path(__file__).parents[2] / "examples" / "answers.csv"
ROWS = list(csv.DictReader(EXAMPLE.read_text(encoding="utf-8").splitlines()))
ANSWERS, SHOPS = [row["respuesta"] for row in ROWS], [row["tienda"] for row in ROWS]
CHINESE = """房间很干净，服务态度很好 酒店位置不错，房间太小 早餐很丰富，服务员热情 房间隔音不好 位置很方便，离地铁很近
前台服务态度差 价格有点贵，早餐一般 我们的酒店很安静 停车不方便 我们觉得价格便宜，房间干净""".split()  # noqa: SIM905


class Page:
    def __init__(self, path, summary):
        self.size, self.summary = path.stat().st_size, summary
        self.tree = LexborHTMLParser(path.read_text(encoding="utf-8"))
        self.data = json.loads(gzip.decompress(base64.b64decode(self.text("#data"))))
        self.words, self.phrases = (
            {
                row.css_first("bdi").text(): int(row.css_first(".figure").text().replace(",", ""))
                for row in card.css(".row")
            }
            for card in self.tree.css(".ranking")
        )

    def text(self, selector):
        return " ".join(node.text(separator=" ") for node in self.tree.css(selector))

    def has(self, selector):
        return bool(self.tree.css(selector))


@pytest.fixture
def report(tmp_path):
    return lambda texts, **options: Page(
        tmp_path / "r.html", write_report(texts, tmp_path / "r.html", **options)
    )


def holding(pattern, texts=ANSWERS):
    return sum(bool(re.search(rf"\b(?:{pattern})\b", text, re.IGNORECASE)) for text in texts)


def test_the_example_is_counted_right(report):
    page = report(ts.read(EXAMPLE, text="respuesta", label="tienda"))
    assert page.summary == Summary(150, 5, "es", True, 5, 8, 145)
    assert len(page.tree.css("#topics article")) == 8  # √(distinct texts) / 1.6, rounded up
    assert page.words["fila"] == holding("fila")
    assert report(ANSWERS, reduce="lemma").words["fila"] == holding("filas?")
    assert page.phrases["atención al cliente"] == holding("atención al cliente")
    assert page.phrases["caja abierta"] >= holding("caja abierta")
    assert page.data["texts"] == list(filter(None, ANSWERS))
    assert "3× Todo bien, gracias." in page.text("#repeats")


def test_a_label_shows_its_words_with_their_true_shares(report):
    page = report(ANSWERS, labels=SHOPS)
    card = next(card for card in page.tree.css("#labels article") if card.css_first("h3").text() == "Centro")
    rows = {
        row.css_first("bdi").text(): [x.text() for x in row.css(".figure")] for row in card.css("button.row")
    }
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
    terms = [node.text() for node in report(ANSWERS, labels=SHOPS, **options).tree.css("[data-term] bdi")]
    assert len(terms) > 100
    assert all(holding(re.escape(term)) or not term[0].isalpha() for term in terms)


def test_random_labels_are_said_to_have_nothing_apart(report):
    page = report(ANSWERS, labels=random.Random(0).sample(SHOPS, len(SHOPS)))
    assert page.text("#labels h2") == "Nothing sets the labels apart"
    assert not page.has("#labels [data-term], #labels blockquote, #topics .home")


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
    shown = {node.text() for node in page.tree.css("[data-term] bdi")}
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
    assert page.data["texts"] == list(filter(None, ANSWERS[:20]))


def test_the_map_is_that_of_explore(report):
    page, places = report(ANSWERS), ts.explore.text_map(ANSWERS).drop_duplicates(["x", "y"])
    assert [page.data["texts"][dot] for dot in page.data["dots"]] == [ANSWERS[row] for row in places.id]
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
    assert len(page.data["texts"]) == page.summary.n_texts == len(texts)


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
    monkeypatch.setattr("termspace.report.findings.TOPIC_SAMPLE", (200, 10**6))
    texts = [f"{text} n{n}" for n, text in enumerate(ANSWERS * 40)]
    page = report(iter(texts), labels=[n // 3000 for n in range(6000)], ids=range(6000))
    assert [texts[int(id)].strip() for id in page.data["ids"]] == page.data["texts"]
    assert page.data["labelOf"] == [int(id) // 3000 for id in page.data["ids"]]
    assert 250 < sum(page.data["labelOf"]) < 350
    assert "random sample of 600 texts" in page.text(".masthead")
    assert all("random" in page.text(f"#{name} .lead") for name in ("topics", "map"))


def test_long_texts_are_cut_to_fit_but_every_term_keeps_a_passage(report, monkeypatch):
    monkeypatch.setattr("termspace.report.page.MOST_BYTES", 80_000)
    rng = random.Random(0)
    page = report(
        [" ".join(map(str, rng.sample(range(10**6), 300))) + " " + text for text in ANSWERS], lang="es"
    )
    assert page.size <= 110_000
    assert "shortened" in page.text(".notes")
    for term in page.data["terms"].values():
        assert any(form in text.lower() for text in page.data["texts"] for form in term["forms"])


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
        (ANSWERS, {"n_topics": 51}, "at most 50 topics"),
        (ANSWERS[:4], {"n_topics": 9}, "Ask for fewer"),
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

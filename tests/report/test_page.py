"""The page in browsers. Its numbers are checked against the source table, by plain regular expressions."""

import csv
import io
import random
import re
from datetime import date, timedelta
from itertools import combinations
from pathlib import Path
from urllib.parse import parse_qsl

import pytest

import termspace as ts
from termspace.files.writing import write_table
from termspace.report import write_report

EXAMPLE = Path(__file__).parents[2] / "examples" / "answers.csv"
ROWS = list(csv.DictReader(EXAMPLE.read_text(encoding="utf-8").splitlines()))
MARKUP = "\"'><img src=x onerror=hit=1><!--&lt;"
#: The first word is a part of the next two, where the script has spaces.
WORDS = {
    "es": "año años venezolaños gol golazo Messi partido equipo fila caja precio tienda entrega pedido fruta",
    "ru": "кот котлета бойкот гол голод Месси матч команда очередь касса цена магазин доставка заказ хлеб",
    "zh": "房间 房东 时间 早餐 早上 位置 服务 干净 价格 便宜 快递 包装 质量 屏幕 电池",
}


class Survey:
    """A seeded table with labels, dates and weights, and its report."""

    def __init__(self, lang, folder):
        rng, self.lang, self.words = random.Random(0), lang, WORDS[lang].lower().split()
        words, self.rows = WORDS[lang].split(), []
        self.space = "" if lang == "zh" else " "
        marks = ["", "", "", "，", "。#"] if lang == "zh" else [" ", " ", " ", ", ", ".\n"]
        for number in range(240):
            own = words[number % 3 * 5 :][:5]
            drawn = [own[3] + self.space + own[4]] * (number % 2) + rng.choices(
                words + 3 * own, k=rng.randint(2, 6)
            )
            text = "".join(
                rng.choice([word, word, word.upper()]) + rng.choice(marks) for word in drawn
            ).strip()
            day = date(2024, 1, 1) + timedelta(rng.randrange(120))
            self.rows.append(
                {"id": str(9000 - 7 * number), "label": "ABC"[number % 3], "day": day.isoformat()}
                | {"weight": rng.randint(1, 9), "text": text if number % 40 else ""}
            )
        with (folder / "survey.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([self.rows[0], *(row.values() for row in self.rows)])
        corpus, self.path = ts.read(folder / "survey.csv", text="text", label="label"), folder / "survey.html"
        write_report(
            corpus,
            self.path,
            dates="day",
            weights="weight",
            period="month",
            lang=lang,
            n_topics=3,
            page_lang="en",
        )
        topics = ts.explore.topics(list(corpus), 3, analyzer=ts.Clusters.default_analyzer(lang)).labels_
        self.rows = [row | {"topic": str(t)} for row, t in zip(self.rows, topics, strict=True) if row["text"]]

    def pattern(self, term):
        term = term.strip('"')
        return re.compile(term if self.lang == "zh" else rf"\b{term}\b".replace("*", r"\w*"), re.IGNORECASE)

    def holding(self, term, rows=None):
        return [row for row in rows or self.rows if self.pattern(term).search(row["text"])]

    def expected(self, view):
        """The rows of a link's view, and those that their share is a share of."""
        labels = {"0": "A", "1": "B", "2": "C"}
        tests = {
            "q": lambda row: self.pattern(view["q"]).search(row["text"]),
            "topic": lambda row: row["topic"] == view["topic"],
            "label": lambda row: row["label"] == labels[view["label"]],
            "from": lambda row: view["from"] <= row["day"] <= view["to"],
        }
        subject, *filters = (test for name, test in tests.items() if name in view)
        base = [row for row in self.rows if all(test(row) for test in filters)]
        return list(filter(subject, base)), base


@pytest.fixture(scope="module")
def surveys(tmp_path_factory):
    return {lang: Survey(lang, tmp_path_factory.mktemp(lang)) for lang in WORDS}


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "report.html"
    write_report(ts.read(EXAMPLE, text="respuesta", label="tienda"), path, reduce="lemma", n_topics=12)
    return path


def count(line):
    return int(line.split()[0])


def assert_share(line, rows, base):
    shown = re.search(r"([\d.]+)%", line)[1]
    share = 100 * sum(row["weight"] for row in rows) / sum(row["weight"] for row in base)
    assert float(shown) == pytest.approx(share, abs=0.0501 if "." in shown else 0.501), line


#: Each link's address, what the page says at it, and the count in the panel that it opens.
FOLLOW_LINKS = """(async () => {
    const found = [], bars = "#trends article:first-child svg a";
    const rows = "main .row[href]:nth-of-type(odd)";
    for (const link of document.querySelectorAll(`${rows}, #labels header a, .topic .size, .home a, ${bars}`)) {
        const shown = link.matches(".topic .size") ? link.closest("article").querySelector(".share") : link;
        const words = [...shown.childNodes].map((node) => node.textContent).join(" ");
        const changed = new Promise((done) => addEventListener("hashchange", done, { once: true }));
        link.dispatchEvent(new MouseEvent("click", { bubbles: true }));
        await changed;
        found.push([link.getAttribute("href"), words, document.querySelector(".count").textContent]);
    }
    return found;
})()"""


@pytest.mark.parametrize("lang", WORDS)
def test_every_figure_and_the_panel_that_it_opens_agree_with_the_table(tab, surveys, lang):
    survey = surveys[lang]
    links = tab.open(survey.path).run(FOLLOW_LINKS)
    kinds = set()
    for address, shown, line in links:
        view = dict(parse_qsl(address[1:]))
        rows, base = survey.expected(view)
        kinds.add(" ".join(view))
        assert count(line) == len(rows), address
        if "%" in shown:
            assert_share(shown, rows, base)
            assert_share(line, rows, base)
        if list(view) != ["q", "label"] and list(view)[:1] + list(view)[2:] != ["topic"]:
            assert re.search(rf" {len(rows)} ", f" {shown}"), address
    assert kinds >= {
        "q",
        "q label",
        "label",
        "topic",
        "topic label",
        "topic from to",
        "q from to",
        "label from to",
    }


@pytest.mark.parametrize("lang", WORDS)
def test_the_search_finds_whole_words_all_of_them_phrases_and_prefixes(tab, surveys, lang):
    survey = surveys[lang]
    word, _, _, other, last, *_ = survey.words
    first, phrase = survey.holding(word), other + survey.space + last
    queries = {
        word.upper(): first,
        f"{word} {other}": survey.holding(other, first),
        f"+{other} +{word}": survey.holding(other, first),
        f"{word} -{other}": [row for row in first if row not in survey.holding(other)],
        f'"{last}{survey.space}{other}"': survey.holding(last + survey.space + other),
        f'{other} -"{phrase}"': [row for row in survey.holding(other) if row not in survey.holding(phrase)],
        f"{word[:-1]}*": survey.holding(word[:-1] + "*" * (lang != "zh")),
        f'"{other} {word}': survey.holding(other, first),
        f"({word},": first,
    }
    tab.open(survey.path)
    for query, rows in queries.items():
        assert count(tab.show(q=query)) == len(rows) > 0, query
        assert tab.texts(".text p") == [row["text"] for row in rows[:40]]
        assert tab.texts(".text .id") == [f"id {row['id']}" for row in rows[:40]]
    assert tab.texts("mark") == [
        found for row in first[:40] for found in survey.pattern(word).findall(row["text"])
    ]
    assert count(tab.show(q=f"{word} zzz")) == count(tab.show(q='"')) == 0


def test_the_filters_narrow_a_search_and_reload_and_back_restore_it(tab, surveys):
    survey = surveys["es"]
    tab.open(survey.path).type("#search input", "gol")
    tab.press("Enter")
    rows = survey.holding("gol")
    topic, counts = rows[0]["topic"], [len(rows)]
    for name, value, test in [
        ("topic", topic, lambda row: row["topic"] == topic),
        ("label", "0", lambda row: row["label"] == "A"),
        ("from", "2024-02-10", lambda row: row["day"] >= "2024-02-10"),
    ]:
        tab.until(lambda: [*map(count, tab.texts(".count"))] == counts[-1:])
        tab.run(
            f"Object.assign(document.querySelector('#filters [name={name}]'), {{ value: '{value}' }})"
            ".dispatchEvent(new Event('change', { bubbles: true }))"
        )
        counts.append(len(rows := list(filter(test, rows))))
    assert counts[0] > counts[2] > counts[3] > 0
    for step, expected in ((lambda: None, counts[3]), (tab.reload, counts[3]), (tab.back, counts[2])):
        step()
        tab.until(lambda expected=expected: [*map(count, tab.texts(".count"))] == [expected])
    assert tab.run("[...new FormData(document.querySelector('#filters')).values()]") == [
        "gol",
        "0",
        topic,
        "",
        "",
    ]


def test_the_keyboard_scrolls_the_panel_and_stays_in_it_and_a_selection_leaves_it_open(tab, surveys):
    is_open, has_focus = (
        "document.querySelector('dialog').open",
        "!!document.activeElement.closest('.reading')",
    )
    tab.open(surveys["es"].path).click("#terms .row")
    tab.until(is_open)
    tab.press("PageDown")
    tab.until("document.querySelector('.reading').scrollTop > 100")
    tab.click(".reading .next")
    assert len(tab.texts(".text")) > 40
    assert tab.run(has_focus)
    tab.click(".by-label .row")
    tab.until("!!document.querySelector('[aria-current=true]')")
    assert tab.run(has_focus)
    box = tab.run("document.querySelector('.text p').getBoundingClientRect().toJSON()")
    tab.drag((int(box["x"]) + 60, int(box["y"]) + 8), (100, int(box["y"]) + 8))
    assert tab.run(f"{is_open} && location.hash.includes('=')")
    tab.drag((100, 300), (100, 300))
    tab.until(f"!{is_open}")
    tab.back()
    tab.until(is_open)
    tab.press("Escape")
    tab.until(f"!{is_open} && !location.hash.includes('=')")


def test_a_list_is_downloaded_whole_under_the_commands_guard_against_formulas(tab, tmp_path):
    texts = ["=1+1", '@SUM(A1) "sí"', "a;=b\n-c", "-5", "'+x", *(f"texto {n}" for n in range(50))]
    write_report(texts, tmp_path / "r.html", lang="es", labels=["=A()"] * 55, page_lang="en")
    write_table(tmp_path / "own.csv", {"label": ["=A()"] * 55, "text": texts})
    saved = tab.open(tmp_path / "r.html", all=1).download("#results .save")
    rows, own = (
        list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))
        for content in (saved, (tmp_path / "own.csv").read_bytes())
    )
    assert [{name: row[name] for name in own[0]} for row in rows] == own
    assert rows[0]["text"] == "'=1+1"
    (tmp_path / "saved.csv").write_bytes(saved)
    assert list(ts.read(tmp_path / "saved.csv", text="text")) == texts


def test_every_table_is_downloaded(new_tab, surveys):
    tab, survey = new_tab().open(surveys["ru"].path), surveys["ru"]
    names = tab.run("[...document.querySelectorAll('[data-table]')].map((node) => node.dataset.table)")
    assert len(names) == 10
    assert tab.run("loaded.then((data) => Object.keys(data.tables).sort())") == sorted(names)
    rows = list(csv.DictReader(tab.download("[data-table=words]").decode("utf-8-sig").splitlines()))
    assert {row["term"]: int(row["texts"]) for row in rows} == {
        w: len(survey.holding(w)) for w in survey.words
    }


def test_a_word_s_forms_other_spellings_and_punctuation_are_found(new_tab, example):
    tab, rows = (
        new_tab().open(example),
        [row for row in ROWS if re.search(r"\b[Ff]ilas?\b", row["respuesta"])],
    )
    assert tab.show(q="filas").startswith(f"{len(rows)} textos")
    assert (tab.texts(".text .label"), set(tab.texts("mark"))) == (
        [r["tienda"] for r in rows],
        {"fila", "filas"},
    )
    tab.show(q="APLICACION")
    assert (set(tab.texts("mark")), tab.texts(".forms")) == ({"aplicación"}, ["Escrito como: aplicación"])
    assert [count(tab.show(q=query)) for query in ('"todo bien, gracias"', '"todo bien gracias"')] == [3, 0]


def test_numbers_and_mentions_are_found_and_a_hashtag_is_offered_as_another_spelling(new_tab, tmp_path):
    texts = ["Messi 2019 @ana", "#Messi 12019 -_-", "MESSI: Wi-Fi 3.5", "méssi, ana 3, 5 C++"]
    write_report(texts, tmp_path / "r.html", lang="en")
    tab = new_tab().open(tmp_path / "r.html")
    for query, row in {"2019": 0, "@ana": 0, "#messi": 1, "-_-": 1, "wi-fi": 2, "3.5": 2, "c++": 3}.items():
        tab.show(q=query)
        assert tab.texts(".text p") == [texts[row]], query
    assert count(tab.show(q="messi")) == 2
    tab.click(".loose")
    tab.until(lambda: tab.texts("mark") == ["Messi", "#Messi", "MESSI", "méssi"])


def test_every_group_of_duplicates_opens_its_whole_texts_and_a_list_prints_whole(new_tab, tmp_path):
    texts = [" ".join(f"w{group}x{word}" for word in range(150)) for group in range(45)] * 2
    write_report(
        texts,
        tmp_path / "r.html",
        ids=[f"r{n}" for n in range(90)],
        labels=[*"a" * 45, *"b" * 45],
        n_topics=2,
    )
    tab = new_tab().open(tmp_path / "r.html")
    tab.click("#repeats .next")
    tab.click(".reading .next")
    tab.click(".text:last-child a")
    tab.until(lambda: tab.texts(".text p") == [texts[44]] * 2)
    assert tab.texts(".text .id, .text .label") == ["id r44", "a", "id r89", "b"]
    tab.show(all=1)
    assert tab.texts(".text p")[0] != texts[0]
    tab.page.get_by_text("Read it all").first.click()
    assert tab.texts(".text p")[0] == texts[0]
    tab.page.emulate_media(media="print")
    tab.run("dispatchEvent(new Event('beforeprint'))")
    assert tab.page.locator(".text p:visible").all_inner_texts() == texts
    assert tab.page.locator("main").is_hidden()


def test_a_count_over_a_sample_or_over_cut_texts_says_so(new_tab, tmp_path, monkeypatch):
    monkeypatch.setattr("termspace.report.payload.MOST_BYTES", 30_000)
    monkeypatch.setattr("termspace.report.payload.SHORTEST_CUT", 300)
    monkeypatch.setattr("termspace.report.findings.MOST_DOTS", 30)
    rng = random.Random(0)
    texts = [
        "bread " + " ".join(f"w{rng.randrange(900)}" for _ in range(20 if n % 4 else 90)) for n in range(900)
    ]
    write_report(texts, tmp_path / "r.html", lang="en", n_topics=2)
    tab = new_tab().open(tmp_path / "r.html")
    line = tab.show(q="bread")
    assert 50 < count(line) < 800
    assert f"in a random sample of {count(line)} of the 900 texts · not counting the ends of" in line
    assert "900 texts, 100%" in tab.texts("#results")[0]
    for shown, name in zip(tab.texts(".text p"), tab.texts(".text .id"), strict=True):
        whole, (start, _, mark) = texts[int(name.split()[-1]) - 1], shown.partition("[")
        assert whole.startswith(start)
        assert mark == (f"cut: {len(whole) - len(start)} more characters]" if len(whole) > 300 else "")


def test_a_dot_a_sign_and_a_legend_of_the_map_open_their_texts(new_tab, example):
    tab = new_tab().open(example)
    for selector in (".sign", ".of-topic a"):
        tab.click(selector)
        tab.until("$('dialog').open")
        assert tab.texts("#panel-title")[0].partition(". ")[2].startswith(tab.texts(".topic h3")[0])
        assert tab.texts(".count b") == tab.texts(".topic .size")[:1]
        tab.click(".close")
    tab.click("[data-color=label]")
    tab.page.locator("circle").first.hover(force=True)
    text, fill = tab.page.inner_text(".tip"), tab.run("getComputedStyle($('.near')).fill")
    key = tab.page.locator(".of-label li", has_text=next(r["tienda"] for r in ROWS if r["respuesta"] == text))
    assert key.evaluate("key => getComputedStyle(key, '::before').backgroundColor") == fill
    tab.page.mouse.down()
    tab.page.mouse.up()
    tab.until(lambda: tab.texts(".text p")[:1] == [text])


def test_markup_in_texts_labels_ids_columns_the_file_name_and_the_address_stays_text(new_tab, tmp_path):
    path, tail = tmp_path / f"{MARKUP}.csv", "</script></style></title><script>hit=1</script>" + MARKUP
    with path.open("w", encoding="utf-8", newline="") as file:
        rows = [
            [row["id"][1:] + MARKUP, MARKUP + row["tienda"], f"{tail} {row['respuesta']}"] for row in ROWS
        ]
        csv.writer(file).writerows([["id", "shop" + MARKUP, "text" + MARKUP], *rows])
    corpus = ts.read(path, text="text" + MARKUP, label="shop" + MARKUP, id="id")
    # Split at spaces alone, the markup becomes terms too.
    write_report(corpus, tmp_path / "r.html", label_name="shop" + MARKUP, tokenizer=str.split)
    tab = new_tab(bypass_csp=True).open(tmp_path / "r.html")  # So that the policy cannot hide a fault.
    tab.page.locator("#terms .row", has_text="onerror=hit=1><!--").first.click()
    tab.until(lambda: len(tab.texts("mark")) == 40)
    for place in (
        "h1",
        ".columns b",
        "#labels h3",
        ".of-label",
        ".text p",
        ".text .id",
        ".by-label",
        "#filters",
    ):
        assert MARKUP[:10] in tab.texts(place)[0], place
    tab.show(q=tail)
    assert (tab.page.title(), tab.texts("#panel-title")) == (path.name, [tail])
    assert tab.run("[typeof hit, document.images.length, document.scripts.length]") == ["undefined", 0, 3]


def test_the_policy_stops_a_script_or_picture_that_was_added_to_the_file(chromium, example, tmp_path):
    (tmp_path / "dot.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg" width="5" height="5"/>')
    added = '<script>hit=1</script><img src="dot.svg"></body>'
    (tmp_path / "r.html").write_text(
        example.read_text(encoding="utf-8").replace("</body>", added), encoding="utf-8"
    )
    for bypassed, expected in ((True, ["number", 5]), (False, ["undefined", 0])):
        page = chromium.new_page(bypass_csp=bypassed)
        page.goto((tmp_path / "r.html").as_uri())
        assert page.evaluate("[typeof hit, document.images[0].naturalWidth]") == expected
        page.close()


def test_the_menu_the_search_box_and_all_else_fit_a_phone(new_tab, tmp_path):
    texts = [f"{row['respuesta']} {'palabra' * 8}" for row in ROWS]
    labels, days = [f"{'tienda' * 12}{n % 25}" for n in range(150)], ["2024-01-05", "2024-02-09"] * 75
    write_report(texts, tmp_path / "r.html", labels=labels, dates=days, ids=labels, title="x" * 90)
    tab = new_tab(340, has_touch=True).open(tmp_path / "r.html")
    assert tab.run("document.documentElement.scrollWidth") == 340
    boxes = [part.bounding_box() for part in tab.page.locator("nav a, nav input").all()]
    assert max(box["x"] + box["width"] for box in boxes) <= 340
    assert boxes[-1]["width"] > 280
    tab.page.locator("#terms .row").first.tap()
    tab.until(lambda: len(tab.texts(".text")) == 40)
    assert tab.run("$('.reading').scrollWidth") <= 340


def test_arabic_is_marked_and_runs_from_the_right(new_tab, tmp_path):
    texts = ["RT @shop: خدمة ممتازة والتوصيل سريع", "@shop خدمة بطيئة في الصباح", "الأسعار مرتفعة"]
    write_report(texts, tmp_path / "r.html")
    tab = new_tab().open(tmp_path / "r.html", q="خدمة")
    assert (tab.texts(".text p"), tab.texts("mark")) == (texts[:2], ["خدمة"] * 2)
    assert tab.run("[...document.querySelectorAll('.text p')].map((p) => p.dir)") == ["rtl"] * 2


@pytest.mark.parametrize("width", [390, 1000])
def test_no_topic_s_name_covers_another_on_the_map(new_tab, example, width):
    boxes = [sign.bounding_box() for sign in new_tab(width).open(example).page.locator(".sign").all()]
    assert len(boxes) > 8
    for pair in combinations(boxes, 2):
        assert any(
            one[start] + one[size] <= other[start] + 2  # their borders may touch
            for one, other in (pair, pair[::-1])
            for start, size in (("x", "width"), ("y", "height"))
        )

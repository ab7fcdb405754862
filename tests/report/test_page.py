"""The page in a real browser, which opens only files that these tests wrote."""

import csv
import re
import shutil
from itertools import combinations
from pathlib import Path

import pytest

import termspace as ts
from termspace.report import write_report

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect

EXAMPLE = Path(__file__).parents[2] / "examples" / "answers.csv"
ROWS = list(csv.DictReader(EXAMPLE.read_text(encoding="utf-8").splitlines()))
QUIET = (
    "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update "
    "--disable-sync"
)
MARKUP = "\"'><img src=x onerror=hit=1><!--&lt;"


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if path is None:
        pytest.skip("Chromium is not on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path, args=QUIET.split())


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "report.html"
    write_report(ts.read(EXAMPLE, text="respuesta", label="tienda", id="id"), path, reduce="lemma")
    return path


@pytest.fixture
def visit(browser):
    """Opens a file. The test fails if the page then logs anything, or asks for anything."""
    pages, complaints, requests = [], [], []

    def visit(path, width=1200, **options):
        page = browser.new_page(viewport={"width": width, "height": 800}, **options)
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", complaints.append)
        page.on("request", lambda request: request.url == path.as_uri() or requests.append(request.url))
        page.goto(path.as_uri())
        pages.append(page)
        return page

    yield visit
    for page in pages:
        page.close()
    assert (complaints, requests) == ([], [])


def term(page, name, within="#terms"):
    return page.locator(f"{within} [data-term]").filter(has=page.get_by_text(name, exact=True)).first


def test_clicking_a_term_shows_the_texts_that_hold_it_and_a_label_narrows_them(visit, example):
    page, rows = visit(example), [row for row in ROWS if re.search(r"\b[Ff]ilas?\b", row["respuesta"])]
    term(page, "fila").click()
    expect(page.locator(".text p")).to_have_text([row["respuesta"] for row in rows])
    expect(page.locator(".text footer")).to_have_text([row["tienda"] + row["id"] for row in rows])
    assert set(page.locator("mark").all_inner_texts()) == {"fila", "filas"}
    page.locator("dialog .row", has_text="La Ribera").click()
    expect(page.locator(".text p")).to_have_text(["Tienda tranquila, sin filas y con empleados atentos."])
    page.keyboard.press("Escape")
    expect(page.locator("dialog")).to_be_hidden()


def test_every_term_opens_marked_texts(visit, example):
    unmarked = visit(example).evaluate(
        """async () => {
            const unmarked = [];
            for (const button of document.querySelectorAll("[data-term]")) {
                button.click();
                await loaded;
                const texts = [...document.querySelectorAll(".text")];
                const marked = texts.length && texts.every((text) => text.querySelector("mark"));
                if (!marked) unmarked.push(button.innerText);
            }
            return unmarked;
        }"""
    )
    assert unmarked == []


def test_labels_topics_and_the_search_open_their_texts(visit, example):
    page = visit(example)
    page.locator("#labels article", has_text="La Ribera").locator(".link").click()
    expect(page.locator(".text")).to_have_count(
        sum(r["tienda"] == "La Ribera" and r["respuesta"] != "" for r in ROWS)
    )
    page.get_by_label("Close").click()
    topic = page.locator("[data-topic]").first
    share = int(topic.inner_text().partition("%")[0]) / 100
    topic.click()
    expect(page.locator("#reader-title")).to_have_text("Topic 1")
    assert int(page.locator(".reading > p").inner_text().split()[0]) == pytest.approx(145 * share, abs=1)
    page.get_by_label("Close").click()
    page.fill("#search", "APLICACION es (")
    page.press("#search", "Enter")
    expect(page.locator(".reading")).to_contain_text("In 0 of the 145 texts")
    page.get_by_label("Close").click()
    page.fill("#search", "APLICACION es")
    page.press("#search", "Enter")
    expect(page.locator("mark")).to_have_text(["aplicación es"])


def test_a_dot_of_the_map_shows_its_text_and_can_take_the_colour_of_its_label(visit, example):
    page = visit(example)
    page.get_by_text("Colour by label").click()
    page.locator("circle").first.hover(force=True)
    expect(page.locator(".tip")).to_be_visible()
    text, fill = page.inner_text(".tip"), page.locator(".near").evaluate("dot => getComputedStyle(dot).fill")
    key = page.locator(
        ".of-label li", has_text=next(row["tienda"] for row in ROWS if row["respuesta"] == text)
    )
    assert key.evaluate("key => getComputedStyle(key, '::before').backgroundColor") == fill
    page.mouse.down()
    page.mouse.up()
    expect(page.locator(".text p").first).to_have_text(text)


def test_markup_in_texts_labels_ids_columns_and_the_file_name_stays_text(visit, tmp_path):
    path = tmp_path / f"{MARKUP}.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        tail = "</script></style></title><script>hit=1</script>" + MARKUP
        rows = [
            [row["id"][1:] + MARKUP, row["tienda"] + MARKUP, f"{tail} {row['respuesta']}"] for row in ROWS
        ]
        csv.writer(file).writerows([["id", "shop" + MARKUP, "text" + MARKUP], *rows])
    corpus = ts.read(path, text="text" + MARKUP, label="shop" + MARKUP, id="id")
    # Split at spaces alone, the markup becomes terms too.
    write_report(corpus, tmp_path / "r.html", label_name="shop" + MARKUP, tokenizer=str.split)
    page = visit(tmp_path / "r.html", bypass_csp=True)  # So that the policy cannot hide a fault.
    page.locator("circle").first.hover(force=True)
    expect(page.locator(".tip")).to_contain_text(tail)
    page.locator("#terms [data-term]", has_text="onerror=hit=1><!--").first.click()
    expect(page.locator(".text p").first).to_contain_text(tail)
    for place in (
        "h1",
        ".columns b",
        "#labels h2",
        "#labels h3",
        ".legend.of-label",
        ".text footer",
        "dialog .row",
    ):
        expect(page.locator(place).first).to_contain_text(MARKUP[:20])  # The legend shortens it.
    assert page.title() == path.name
    assert page.evaluate("[typeof hit, document.images.length, document.scripts.length]") == [
        "undefined",
        0,
        2,
    ]


def test_the_policy_stops_a_script_or_picture_that_was_added_to_the_file(browser, example, tmp_path):
    (tmp_path / "dot.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg" width="5" height="5"/>')
    added = '<script>hit=1</script><img src="dot.svg"></body>'
    (tmp_path / "r.html").write_text(
        example.read_text(encoding="utf-8").replace("</body>", added), encoding="utf-8"
    )
    for bypassed, expected in ((True, ["number", 5]), (False, ["undefined", 0])):
        page = browser.new_page(bypass_csp=bypassed)
        page.goto((tmp_path / "r.html").as_uri())
        assert page.evaluate("[typeof hit, document.images[0].naturalWidth]") == expected
        page.close()


def test_nothing_is_wider_than_a_phone(visit, tmp_path):
    texts = [f"{row['respuesta']} {'palabra' * 8}" for row in ROWS]
    write_report(
        texts, tmp_path / "r.html", labels=[f"{'tienda' * 12}{n % 25}" for n in range(150)], title="x" * 90
    )
    page = visit(tmp_path / "r.html", width=340, has_touch=True)
    assert page.evaluate("document.documentElement.scrollWidth") == 340
    page.locator("[data-term]").first.tap()
    expect(page.locator(".text")).to_have_count(40)
    page.get_by_text("Show more", exact=True).tap()
    expect(page.locator(".text")).to_have_count(80)
    assert page.locator(".reading").evaluate("panel => panel.scrollWidth") <= 340


@pytest.mark.parametrize(
    ("texts", "word", "direction"),
    [
        (
            ["RT @shop: خدمة ممتازة والتوصيل سريع", "@shop خدمة بطيئة في الصباح", "الأسعار مرتفعة"],
            "خدمة",
            "rtl",
        ),
        (["房间很干净，早餐一般", "酒店房间太小了", "价格有点贵，停车不方便"], "房间", "ltr"),
        (["Очередь была огромная", "Длинная очередь у кассы", "Свежий хлеб"], "очередь", "ltr"),
    ],
)
def test_other_scripts_are_marked_and_run_in_their_own_direction(visit, tmp_path, texts, word, direction):
    write_report(texts, tmp_path / "r.html")
    page = visit(tmp_path / "r.html")
    term(page, word).click()
    expect(page.locator(".text p")).to_have_text(texts[:2])
    expect(page.locator("mark")).to_have_text([word] * 2, ignore_case=True)
    for paragraph in page.locator(".text p").all():
        expect(paragraph).to_have_css("direction", direction)


@pytest.mark.parametrize("width", [390, 1000])
def test_no_topic_s_name_covers_another_on_the_map(visit, tmp_path, width):
    write_report(ts.read(EXAMPLE), tmp_path / "report.html", n_topics=12)
    boxes = [sign.bounding_box() for sign in visit(tmp_path / "report.html", width).locator(".sign").all()]
    assert len(boxes) > 8
    for pair in combinations(boxes, 2):
        assert any(
            one[start] + one[size] <= other[start] + 2  # their borders may touch
            for one, other in (pair, pair[::-1])
            for start, size in (("x", "width"), ("y", "height"))
        )

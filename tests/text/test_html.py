import pytest

from termspace.text.html.limits import MAX_DEPTH
from termspace.text.html.reader import html_reader

MANY = 2 * MAX_DEPTH


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<p>uno</p><p>d<b>o</b>s &amp; caf&eacute;</p>", "uno\n\ndos & café"),
        ("a<div>b</div>c", "a\n\nb\n\nc"),
        ("<table><tr><td>a<td>b</table>", "a\n\nb"),
        ("<ul>\n <li>a\n <li>b\n</ul>", "a\n\nb"),
        ("a<br>b<br> <br>c", "a\nb\n\nc"),
        ("<p>a\n\nb</p>", "a  b"),
        ("<pre>a\n\nb</pre>", "a\n\nb"),
        ("a<img src=x>b", "a  b"),
        ("<p>a\0b\ud800c</p>", "a b c"),
        ("a &amp; b\n\nc", "a & b\n\nc"),
        ("1 < 2", "1 < 2"),
        ("", ""),
    ],
)
def test_blocks_separate_and_inline_tags_do_not(html, text):
    assert html_reader(None)(html) == text


@pytest.mark.parametrize(
    "unseen",
    [
        "<script>var x</script>",
        "<style>p{top:0}</style>",
        "<template><p>x</p></template>",
        "<title>x</title>",
        "<noscript><p>x</p></noscript>",
        "<!-- x -->",
        "<div hidden><p>x</p></div>",
        "<p style='top:0; DISPLAY : none'>x</p>",
        "<p style='visibility:hidden'>x</p>",
        "<dialog>x</dialog>",
    ],
)
def test_what_a_browser_hides_is_left_out(unseen):
    assert html_reader(None)(f"{unseen}<p style='top:0'>seen</p>{unseen}") == "seen"


def test_plain_text_comes_back_untouched():
    text = " one\n\n\ntwo\0 "
    assert html_reader(None)(text) is text


@pytest.mark.parametrize(
    ("selector", "html", "text"),
    [
        ("a.quote", "<a class=quote>mar</a><a class=quote>azul</a><a>autor</a>", "mar\n\nazul"),
        ("div", "<div>a<div>b</div></div>c", "a\n\nb"),
        ("i, b, .x", "<b class=x>a</b>-<i>b</i>", "a\n\nb"),
        ("p", "<div hidden><p>a</p></div><p>b<script>c</script></p>", "b"),
        ("title", "<title>a</title>b", "a"),
        ("p", "plain", ""),
    ],
)
def test_a_selector_reads_each_visible_match_once_in_page_order(selector, html, text):
    assert html_reader(selector)(html) == text


@pytest.mark.parametrize("selector", ["", "div..a", "p >", "p::text"])
def test_a_bad_selector_is_refused_before_any_text(selector):
    with pytest.raises(ValueError, match="not a CSS selector"):
        html_reader(selector)


def test_nesting_is_read_up_to_the_limit_and_no_further():
    assert html_reader(None)("<div>" * MAX_DEPTH + "x") == "x"
    with pytest.raises(ValueError, match="2,000 deep"):
        html_reader(None)("<div>" * (MAX_DEPTH + 1))


@pytest.mark.parametrize(
    "unit",
    [
        "<div/>",
        "<span><div></span>",
        "<b><div></b>",
        "<td><div>",
        "<ul><li>",
        "<div><!--</div>-->",
        "<span><div></span></div>",
        "<dd><li>",
        "<nobr><h1>",
        "<template><div>",
        "<div title='</div>'>",
    ],
)
def test_nesting_that_only_looks_closed_is_refused(unit):
    with pytest.raises(ValueError, match="deep"):
        html_reader(None)(unit * MANY)


@pytest.mark.parametrize(
    ("start", "unit", "problem"),
    [
        ("<a", " a{}=1", "attributes"),
        ("", "<body a{}=1>", "different names"),
        ("", "<x{0}></x{0}>", "different names"),
        ("", "<p><b id={}>x", "reopen"),
        ("<svg><style>", "<div>", "deep"),
    ],
)
def test_other_markup_that_stalls_the_parser_is_refused(start, unit, problem):
    with pytest.raises(ValueError, match=problem):
        html_reader(None)(start + "".join(map(unit.format, range(20_000))) + ">")


@pytest.mark.parametrize(
    ("start", "unit"),
    [
        ("", "<p>x"),
        ("", "x<br>"),
        ("<ul>", "<li><span>x"),
        ("<dl>", "<dt>x<dd>"),
        ("<select>", "<option>x"),
        ("<table>", "<tr><td><font size={}>x<td><p>"),
        ("", "<table><tr><td>x</td></tr>"),
        ("", "<p><font size=2>x"),
        ("", "<p><a href={}>x"),
        ("", "<b><p>x</b></p>"),
        ("", "<form>x"),
        ("", "<script>'<div>'</script>x"),
        ("", "<script>'" + "<div>" * 7 + "'</script>x"),
        ("", "<!-- <div><div> -->x"),
        ("<table>", "<b><tr><td><font size={}>x"),
        ("", "<img alt='<div>'>x"),
        ("<svg>", "<path d='1'/><text>x</text>"),
    ],
)
def test_long_careless_pages_are_read_whole(start, unit):
    assert html_reader(None)(start + "".join(map(unit.format, range(MANY)))).count("x") == MANY

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from dipre_spider.api import learn
from dipre_spider.extraction.documents import Document, decode, encoding_of, pack
from dipre_spider.extraction.markup import MAX_NESTING, UnreadablePageError, parse
from dipre_spider.extraction.page import Page
from dipre_spider.extraction.visible import raw_text
from tests.support.books import FIELDS, book_list, make_books
from tests.support.situations import each, extract

URL = "http://example.com/"
BOOKS = make_books(6)
TAGS = "ul li h3 span table tr td sup a rt script style template svg select title frameset body html pre".split()
PIECES = [f"<{slash}{tag}>" for tag in TAGS for slash in ("", "/")]
PIECES += [*"<>&\"'\x00\ud800¶ ", "10", "2", "<!--", "<![CDATA[", "&#0;", "&#xD800;", " by ", "Ann Lee"]
PIECES += ['<a href="#x">', '<a href="#x">¶</a>', "<a href>", '<sup class="ref">', "<sup class>", '<base href="//[">']
PIECES += ['<li><h3>Tale</h3> by <span class="author">', '<script>x={"a":', '[{"b":"\\ud800<i>"}]}', "NaN}", "[" * 50]
soup = st.lists(st.sampled_from(PIECES), max_size=30).map("".join)
LABELS = ["utf-8", "gbk", "big5", "shift_jis", "utf-16", "utf-7", "none", "hex", "idna", "rot13", "undefined", ""]


@pytest.fixture(scope="module")
def patterns():
    return learn(book_list(BOOKS), [dict(zip(FIELDS, book, strict=True)) for book in BOOKS[:3]])


@given(soup)
@example("10<sup>2<sup>3</sup></sup><sup><a href='#x'>¶</a></sup>")
def test_any_markup_makes_a_page_with_no_scripts(html):
    page = Page(URL, parse(html.encode(errors="replace")))
    assert not page.tree.css("script, style")
    assert "\x00" not in raw_text(page.tree.root)


@given(soup | st.binary())
def test_rows_read_from_garbage_are_whole_text(patterns, garbage):
    for row in patterns.apply(garbage):
        assert list(row) == [*FIELDS, "_confidence"]
        assert all(row[field].isprintable() for field in FIELDS)


ITEM = "<li><h3>{1} <span class=mark></span></h3><p><b>By:</b> <a><i>{0}</i></a> <s>$9</s></p></li>"


@settings(max_examples=25)
@given(st.sets(st.integers(0, ITEM.count("<"))))
def test_comments_change_no_row(places):
    item = "<".join(part + "<!-- note -->" * (n in places) for n, part in enumerate(ITEM.split("<")))
    assert extract(each(item, BOOKS), BOOKS[:3]) == set(BOOKS)


@given(soup)
def test_garbage_after_the_records_costs_none_but_the_last(patterns, garbage):
    rows = {(row["author"], row["title"]) for row in patterns.apply(book_list(BOOKS) + garbage)}
    assert rows >= set(BOOKS[:-1])


@pytest.mark.parametrize("label", LABELS)
def test_a_stored_page_decodes_whatever_charset_it_claims(label):
    body = f'<meta charset="{label}"><p>plain words</p>'.encode() + bytes(range(128, 256))
    for content_type in ("text/html", f"text/html; charset={label}")[: 1 if label == "utf-16" else 2]:
        assert "plain words" in Document(URL, pack(body), encoding_of(URL, body, content_type)).html


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0")), st.sampled_from(["utf-8-sig", "utf-16"]))
def test_a_byte_order_mark_wins_over_the_header(text, encoding):
    body = text.encode(encoding)
    assert decode(body, encoding_of(URL, body, "text/html; charset=gbk")) == text


def test_only_nesting_past_the_limit_is_refused():
    assert len(parse(b"<div>x</div>" * (MAX_NESTING + 1)).tags("div")) == MAX_NESTING + 1
    with pytest.raises(UnreadablePageError, match="nested more than"):
        parse(b"<div>" * (MAX_NESTING + 1))


CELLS = st.sampled_from(
    ["a", "b c", "1,5", "&lt;i&gt;", "&amp;amp;", "书", "<b>x</b>", "<a title='p  > q'>y</a>", "\n<!-- >\n z -->"]
)


@given(st.lists(st.lists(CELLS, max_size=4), min_size=5, max_size=12), st.sampled_from(["\t", "  ", ", ", "&nbsp; "]))
def test_laying_out_preformatted_text_neither_loses_nor_adds_any(lines, gap):
    html = "<pre>" + "\n".join(gap.join(cell.ljust(24) for cell in line) for line in lines) + "</pre>"
    laid_out = (Page(URL, parse(html.encode()), form=form).tree.body.text() for form in ("", "lines", "table"))
    assert len({"".join(text.split()) for text in laid_out}) == 1

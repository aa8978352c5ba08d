"""Sites for the console's tests: plain books, Chinese ones, markup inside values, a conflict, and doubtful rows."""

from html import escape

from tests.support.books import book_list, book_table, links, make_books

_PLAIN = make_books(100, seed=3)
MARKUP = ("Bobby <b>Tables</b>", "<img src=x onerror=alert(1)> Tales")
SCRIPT = ("javascript:alert(2)", "</textarea><script>alert(3)</script>")
CHINESE = ("曹雪芹", "红楼梦")
SEEDS = _PLAIN[:3]
# Two rows by one author do not vouch for a pattern, so what it reads stays in doubt.
_TWINS = [("Ana Twin", "Kalo Muna Peri"), ("Ana Twin", "Sotu Vawe Xiyo")]
_OTHER_TWINS = [("Bea Double", "Difo Guha Jeki"), ("Bea Double", "Zuba Cedi Fogu")]
SHELF = [*_PLAIN[:55], *_TWINS, *_OTHER_TWINS, MARKUP, SCRIPT]
CATALOGUE_ONLY = [*_PLAIN[55:65], CHINESE]
DISPUTED = _PLAIN[20]
FEW_DOUBTS, MANY_DOUBTS = _PLAIN[70:73], _PLAIN[80:88]
ACCEPTED = SHELF + CATALOGUE_ONLY

ESSAY = (
    "<title>Tides</title><article><p>The moon pulls the ocean, and &lt;i&gt;tides&lt;/i&gt; follow it.</p></article>"
)
CHINESE_ESSAY = "<meta charset=utf-8><title>潮汐</title><article><p>月球的引力使海水每天涨落两次。</p></article>"


def _paragraphs(books):
    return "".join(f"<p><em>{escape(title)}</em> from <u>{escape(author)}</u></p>" for author, title in books)


def _definitions(books):
    return "".join(f"<dl><dt>{escape(title)}</dt><dd>{escape(author)}</dd></dl>" for author, title in books)


def sites():
    """The shelf holds the seeds, and teaches the others."""
    shelf = {"/index.html": links(["all.html", "tides.html", "chaoxi.html"]), "/all.html": book_list(SHELF)}
    catalogue = book_table([*_PLAIN[10:20], ("Someone Else", DISPUTED[1]), *CATALOGUE_ONLY])
    return [
        {**shelf, "/tides.html": ESSAY, "/chaoxi.html": CHINESE_ESSAY},
        {"/index.html": f"<meta charset=utf-8>{catalogue}"},
        {"/index.html": _paragraphs(_TWINS + FEW_DOUBTS)},
        {"/index.html": _definitions(_OTHER_TWINS + MANY_DOUBTS)},
    ]

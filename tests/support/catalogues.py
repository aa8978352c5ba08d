"""Made-up libraries whose records can only be searched for."""

import random
from html import escape
from urllib.parse import parse_qsl, urlencode, urlsplit

from tests.support.books import word

RECORD_FIELDS = ("title", "author", "publisher")
FORM = """<form action="/find"><input type="hidden" name="db" value="main">
<table>
<tr><td>Title</td><td><input name="f1"></td></tr>
<tr><td><label for="w">Writer:</label></td><td><input id="w" name="f2"></td></tr>
<tr><td>Publisher</td><td><input name="f3"></td></tr></table>
<select name="sort"><option>title</option><option>author</option></select><button>Search</button></form>"""


def arguments(request):
    return dict(parse_qsl(request.body.decode() or urlsplit(request.path).query, keep_blank_values=True))


def make_records(count, seed=0):
    """A few authors, publishers and words are common, and most are rare."""
    rng = random.Random(seed)

    def drawer(size, make):
        pool = list(dict.fromkeys(make() for _ in range(size)))
        weights = [1 / (rank + 10) for rank in range(len(pool))]
        return lambda: rng.choices(pool, weights)[0]

    words, authors = drawer(count, lambda: word(rng)), drawer(count // 3, lambda: f"{word(rng)} {word(rng)}")
    publishers, records = drawer(count // 25, lambda: f"{word(rng)} House"), {}
    while len(records) < count:
        records[" ".join(words() for _ in range(rng.randint(2, 4)))] = authors(), publishers()
    return [(title, *rest) for title, rest in records.items()]


def record_table(records):
    return f"<table>{''.join(f'<tr><td>{t}</td><td>{a}</td><td>{p}</td></tr>' for t, a, p in records)}</table>"


class Catalogue:
    """Answers FORM. Each word that is asked for must stand in its field. A search shows at most `most` records."""

    def __init__(self, records, page_size=20, most=100):
        self.records, self.page_size, self.most = records, page_size, most
        self._words = [[set(value.lower().split()) for value in record] for record in records]

    def __call__(self, request):
        asked = arguments(request)
        wanted = [(n, set(words)) for n in range(3) if (words := asked.get(f"f{n + 1}", "").lower().split())]
        pairs = zip(self.records, self._words, strict=True)
        found = [record for record, has in pairs if wanted and all(words <= has[n] for n, words in wanted)]
        if not found or asked.get("db") != "main":
            return f"<title>Search</title>{FORM}<p>Sorry, no records were found.</p>"
        end = int(asked.get("page", 1)) * self.page_size
        later = escape(urlencode({**asked, "page": end // self.page_size + 1}))
        pager = f'<a href="/find?{later}">Next</a>' * (end < min(len(found), self.most))
        return f"<title>Search</title>{FORM}{record_table(found[end - self.page_size : end])}{pager}"

"""Made-up books, and small sites that list them."""

import random
from html import escape

FIELDS = ("author", "title")
_SYLLABLES = "ba ce di fo gu ha je ki lo mu na pe ri so tu va we xi yo zu".split()


def word(rng):
    return "".join(rng.choices(_SYLLABLES, k=rng.randint(2, 4))).title()


def make_books(count, seed=0):
    rng, books = random.Random(seed), {}
    while len(books) < count:
        books[" ".join(word(rng) for _ in range(rng.randint(2, 4)))] = f"{word(rng)} {word(rng)}"
    return [(author, title) for title, author in books.items()]


def links(paths):
    return "".join(f'<a href="{path}">more</a> ' for path in paths)


def book_list(books):
    items = (f'<li><h3>{escape(t)}</h3> by <span class="author">{escape(a)}</span></li>' for a, t in books)
    return f"<title>Books</title><ul>{''.join(items)}</ul>"


def book_table(books):
    rows = (f"<tr><td>{n}</td><td>{escape(a)}</td><td>{escape(t)}</td></tr>" for n, (a, t) in enumerate(books))
    return f"<title>Catalogue</title><table>{''.join(rows)}</table>"


def paged(books, size=5, render=book_list):
    """An index that links to pages of `size` books each."""
    pages = {f"/p{n // size}.html": render(books[n : n + size]) for n in range(0, len(books), size)}
    return {"/index.html": links(pages), **pages}

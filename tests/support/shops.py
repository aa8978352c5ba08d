"""Made-up bookshops, in which most pages hold no new row."""

import random
from html import escape

from tests.support.books import make_books, word

_SHELF = 20


def make_shop(count, *, rows_on, seed=0):
    """Returns the pages, the books, and the books on each page. `rows_on` is "lists" or "details".

    Every book has a page of its own, and pages of reviews. Beside the shelves there are a blog and a forum.
    """
    rng, books = random.Random(seed), make_books(count, seed)
    shelves = {word(rng).lower(): books[n::5] for n in range(5)}
    menu = [("/help/0.html", "Help"), ("/blog/page-1.html", "Blog"), ("/forum/page-1.html", "Forum")]
    menu += [(f"/shelf/{name}/page-1.html", name.title()) for name in shelves]
    rng.shuffle(menu)
    pages, shown = {}, {}

    def prose():
        return f"<p>{' '.join(word(rng).lower() for _ in range(30))}</p>"

    def anchors(targets):
        return "".join(f'<li><a href="{path}">{escape(text)}</a></li>' for path, text in targets)

    def add(path, title, body):
        pages[path] = f"<title>{escape(title)}</title><div class=menu><ul>{anchors(menu)}</ul></div><div>{body}</div>"

    def add_list(folder, items):
        """Returns the path of each item's page."""
        last = (len(items) - 1) // _SHELF + 1
        for n in range(1, last + 1):
            near = [(f"{folder}/page-{m}.html", str(m)) for m in range(max(n - 2, 1), min(n + 2, last) + 1) if m != n]
            body = f"<ul>{''.join(items[(n - 1) * _SHELF : n * _SHELF])}</ul><ol class=pages>{anchors(near)}</ol>"
            add(f"{folder}/page-{n}.html", f"Page {n}", body)
        return [f"{folder}/page-{n // _SHELF + 1}.html" for n in range(len(items))]

    add("/index.html", "Welcome", prose())
    for n in range(30):
        add(f"/help/{n}.html", "Help", prose() + anchors((f"/help/{m}.html", word(rng)) for m in range(30)))
    for folder in ("/blog", "/forum"):
        posts = [(f"{folder}/{word(rng).lower()}-{n}.html", f"{word(rng)} {word(rng)}") for n in range(count)]
        add_list(folder, [anchors([post]) for post in posts])
        for path, title in posts:
            add(path, title, prose() + anchors(rng.sample(posts, 3)))
    for name, shelf in shelves.items():
        items = []
        for n, (author, title) in enumerate(shelf):
            path, by = f"/item/{name}-{n}.html", f'by <span class="author">{author}</span>'
            opinions = [(f"/{kind}/{name}-{n}.html", kind.title()) for kind in ("reviews", "questions", "offers")]
            items.append(f'<li><h3><a href="{path}">{title}</a></h3> {by * (rows_on == "lists")}</li>')
            add(path, title, f"<h1>{title}</h1> {by * (rows_on == 'details')}{prose()}<ul>{anchors(opinions)}</ul>")
            for other, text in opinions:
                add(other, text, prose())
            if rows_on == "details":
                shown[path] = [(author, title)]
        for path, book in zip(add_list(f"/shelf/{name}", items), shelf, strict=True):
            if rows_on == "lists":
                shown.setdefault(path, []).append(book)
    return pages, books, shown

"""Learn from a few seeds and pages in memory, and read those pages."""

from dipre_spider.api import learn

BOOKS = [
    ("Jane Austen", "Pride and Prejudice"),
    ("Mary Shelley", "Frankenstein"),
    ("Herman Melville", "Moby-Dick"),
    ("Bram Stoker", "Dracula"),
    ("Oscar Wilde", "The Picture of Dorian Gray"),
    ("H. G. Wells", "The Time Machine"),
    ("Joseph Conrad", "Heart of Darkness"),
    ("Jack London", "The Call of the Wild"),
]
ITEM = "<li><h3>{1}</h3><span class=author>{0}</span></li>"


def each(template, rows=BOOKS):
    return "\n".join(template.format(*row, n=n) for n, row in enumerate(rows))


def extract(pages, seeds, fields=("author", "title"), later=None):
    """With `later` pages, those are read instead."""
    pages = {"/index.html": pages} if isinstance(pages, str) else pages
    pages = {f"http://books.test{path}": html for path, html in pages.items()}
    patterns = learn(pages, [dict(zip(fields, seed, strict=True)) for seed in seeds])
    pages = {f"http://books.test{path}": html for path, html in later.items()} if later else pages
    return {tuple(row[name] for name in fields) for url, html in pages.items() for row in patterns.apply(html, url)}

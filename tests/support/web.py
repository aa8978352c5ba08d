"""A made-up web of book sites: varied layouts, mirrors, and look-alike relations in the same templates."""

import random
from dataclasses import dataclass, field

from tests.support.books import make_books

LISTS = [
    ("<ul class={c}>{}</ul>", "<li><h3>{t}</h3> by <span class={c}-by>{a}</span></li>"),
    ("<table><tr><th>No.<th>Title<th>{who}<th>Year{}</table>", "<tr><td>{n}<td>{t}<td>{a}<td>{year}"),
    ("<div id={c}>{}</div>", "<div class='card n{n}'><b>{a}</b><p><a href='/x/{n}'>{t}</a></p><i>${n}.99</i></div>"),
    ("<article>{}</article>", "<p>{a} wrote “{t}” in {year}.</p>"),
    ("<dl>{}</dl>", "<dt>{t}</dt><dd>{who}: {a}</dd><dd>Published: {year}</dd>"),
    ("<p>{}</p>", "<i>{t}</i> ({a}, {year})<br>"),
    ("<ol>{}</ol>", "<li>《{t}》 作者：{a}</li>"),
    ("<section>{}</section>", "<figure><img src='/{n}.png' alt='{t}'><figcaption>{a}</figcaption></figure>"),
]
DETAILS = [
    "<title>{t} | Shop</title><h1>{t}</h1><ul><li>{who}: {a}<li>Translator: {other}<li>Year: {year}</ul>",
    "<title>{t}</title><h2 class={c}>{t}</h2><table><tr><th>Translator<td>{other}<tr><th>{who}<td>{a}</table>",
]


@dataclass
class Web:
    pages: dict = field(default_factory=dict)  # HTML by URL
    seeds: list = field(default_factory=list)
    books: set = field(default_factory=set)  # every true row
    reachable: set = field(default_factory=set)  # those on sites that overlap leads to


def make_web(count=50, seed=0, size=24):
    """Each site shares some books with an earlier one. Every tenth is a mirror, one of films, or an island."""
    rng, web, shelves = random.Random(seed), Web(), []
    fresh = iter(make_books(count * size * 12, seed))

    def take(n):
        return [next(fresh) for _ in range(n)]

    for number in range(count):
        root = f"http://site{number}.example"
        if number % 10 == 3:
            original = f"http://site{number - 1}.example"
            web.pages |= {u.replace(original, root): page for u, page in web.pages.items() if u.startswith(original)}
            continue
        shared = rng.sample(rng.choice(shelves[-6:]), 6) if shelves and number % 10 != 9 else []
        films = [(director, title) for (director, _), (_, title) in zip(take(6), shared, strict=False)] + take(12)
        if number % 10 == 6:  # books that were filmed, under their directors
            web.pages |= _site(rng, number, f"{root}/films", films, "Director", take)
            continue
        books = shared + take(size - len(shared))
        rng.shuffle(books)
        web.pages |= _site(rng, number, f"{root}/books", books, "Author", take)
        if number % 4 == 1:
            web.pages |= _site(rng, number, f"{root}/films", films, "Director", take)
        web.books.update(books)
        if number % 10 != 9:
            shelves.append(books)
            web.reachable.update(books)
    web.seeds = shelves[0][:5]
    return web


def _site(rng, number, folder, rows, who, take):
    menu = "<nav><a href='/'>Home</a> <a href='/books/'>Books</a> <a href='/films/'>Films</a></nav>"
    names = {"c": f"s{number}", "who": who}
    if number % 5 == 2:
        pages = {}
        for n, (author, title) in enumerate(rows):
            [(translator, _)] = take(1)
            also = "".join(f"<li><a href='#'>{other}</a></li>" for _, other in rng.sample(rows, 3))
            record = DETAILS[number % 2].format(a=author, t=title, other=translator, year=1900 + n, **names)
            pages[f"{folder}/{n}.html"] = f"{menu}{record}<h4>Customers also bought</h4><ul class=also>{also}</ul>"
        return pages
    frame, item = LISTS[number % len(LISTS)]
    items = [item.format(a=a, t=t, n=n, year=rng.randint(1800, 2000), **names) for n, (a, t) in enumerate(rows)]
    pages = {}
    for start in range(0, len(rows), 8):
        translated = zip(take(3), rng.sample(rows, 3), strict=True)
        aside = "".join(f"<p><em>{title}</em>, translated by <u>{name}</u></p>" for (name, _), (_, title) in translated)
        body = frame.format("".join(items[start : start + 8]), **names)
        pages[f"{folder}/{start}.html"] = f"<title>{who}s</title>{menu}{body}<aside>{aside}</aside>"
    return pages

"""Ranking pages for a query, by BM25 over title and text."""

from typing import Any

import tantivy
from tantivy import Occur

from dipre_spider.corpus.index import SCHEMA, Index
from dipre_spider.corpus.query import Phrase, Query, parse_query
from dipre_spider.corpus.snippets import snippet

_TITLE_WEIGHT = 2.0


def search(index: Index, text: str, limit: int, offset: int) -> dict[str, Any]:
    query, pages = parse_query(text), index.searcher.num_docs
    if not (query.required or query.optional) or not pages:
        return {"total": 0, "hits": []}
    # Tantivy sets memory aside for as many hits as are asked for.
    found: Any = index.searcher.search(_ranking(query), min(limit, pages), offset=min(offset, pages))
    hits = []
    for score, address in found.hits:
        entry = index.entry(address)
        runs = snippet(entry.text, entry.text_terms, query.required + query.optional)
        hits.append({"url": entry.url, "title": entry.title, "score": round(score, 4), "snippet": runs})
    return {"total": found.count, "hits": hits}


def _ranking(query: Query) -> tantivy.Query:
    any_word = _any([_anywhere(phrase) for phrase in query.optional])
    needed = [_anywhere(phrase) for phrase in query.required] or [any_word]
    welcome = [any_word] if query.required else []
    # Characters also meet by chance, as 上海 does in 晚上海风. A page that has them as a word ranks higher.
    welcome += [tantivy.Query.term_query(SCHEMA, "tokens", word, "freq") for word in query.chinese_words]
    if len(query.whole) > 1:
        welcome.append(tantivy.Query.boost_query(_in_field("title_terms", query.whole), _TITLE_WEIGHT))
    return tantivy.Query.boolean_query([(Occur.Must, one) for one in needed] + [(Occur.Should, one) for one in welcome])


def _anywhere(phrase: Phrase) -> tantivy.Query:
    in_title = tantivy.Query.boost_query(_in_field("title_terms", phrase), _TITLE_WEIGHT)
    return _any([in_title, _in_field("text_terms", phrase)])


def _any(queries: list[tantivy.Query]) -> tantivy.Query:
    return tantivy.Query.boolean_query([(Occur.Should, query) for query in queries])


def _in_field(field: str, phrase: Phrase) -> tantivy.Query:
    if len(phrase) == 1:
        return tantivy.Query.term_query(SCHEMA, field, phrase[0], "freq")
    return tantivy.Query.phrase_query(SCHEMA, field, list(phrase))

"""What a query asks for. Paired quotes make a phrase; any other punctuation only parts words, so none is an error."""

import re
from dataclasses import dataclass

from dipre_spider.corpus.words import is_chinese, terms, token, words
from dipre_spider.errors import DipreError

Phrase = tuple[str, ...]

MAX_QUERY_LENGTH = 1000
_QUOTED = re.compile(r'["“”＂]([^"“”＂]*)["“”＂]|「([^「」]*)」')
_NAME = re.compile(r"(?<![A-Za-z0-9])[A-Za-z0-9]+(?:(?:_+|(?<=\d)\.(?=\d))[A-Za-z0-9]+)+")  # pg_dump, 3.25.1


@dataclass(frozen=True)
class Query:
    """A page must hold every one of `required`; if there is none, any of `optional`. The rest only ranks."""

    required: tuple[Phrase, ...]
    optional: tuple[Phrase, ...]
    whole: Phrase
    chinese_words: tuple[str, ...]


def parse_query(text: str) -> Query:
    if len(text) > MAX_QUERY_LENGTH:
        raise DipreError(f"A query may have up to {MAX_QUERY_LENGTH:,} characters. dipre similar takes whole texts.")
    required = _phrases([western or chinese for western, chinese in _QUOTED.findall(text)])
    loose = _QUOTED.sub(" ", text)
    names, plain = _NAME.findall(loose), words(_NAME.sub(" ", loose))
    telling = names + [word for word in plain if token(word)]
    optional = _phrases(telling if telling or required else plain)  # "to be or not to be" has only stop words
    return Query(required, optional, tuple(terms(text)), tuple(dict.fromkeys(filter(is_chinese, telling))))


def _phrases(texts: list[str]) -> tuple[Phrase, ...]:
    return tuple(dict.fromkeys(phrase for text in texts if (phrase := tuple(terms(text)))))

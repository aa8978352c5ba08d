"""A page's bytes as they are stored and sent to workers."""

import sys
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser
from w3lib.encoding import html_encoding, html_to_unicode
from xxhash import xxh3_64_intdigest

from dipre_spider.extraction.markup import build_tree

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd


def pack(data: bytes) -> bytes:
    return zstd.compress(data, 1)


def unpack(packed: bytes) -> bytes:
    return zstd.decompress(packed)


def digest(*parts: object) -> int:
    """A hash that fits a signed 64-bit column, and is the same on every machine."""
    data = b"\0".join(part if isinstance(part, bytes) else str(part).encode(errors="replace") for part in parts)
    return xxh3_64_intdigest(data) >> 1


def encoding_of(url: str, body: bytes, content_type: str) -> str:
    return html_encoding(content_type, body, url=url)


def decode(body: bytes, encoding: str) -> str:
    return html_to_unicode(f"charset={encoding}", body)[1]


def in_utf8(body: bytes, encoding: str) -> bytes:
    return decode(body, encoding).encode(errors="replace")


class Document(NamedTuple):
    url: str
    packed: bytes
    encoding: str

    @property
    def html(self) -> str:
        return decode(unpack(self.packed), self.encoding)

    @property
    def source(self) -> bytes:
        return in_utf8(unpack(self.packed), self.encoding)

    def tree(self) -> LexborHTMLParser:
        return build_tree(self.source)

"""The corpus commands' arguments."""

import re
from argparse import ArgumentParser, Namespace

from dipre_spider.cli.grammar import Commands

_DASHED_WORD = re.compile(r"-(?!-|[hs]$|s[A-Z_]+=)")


def add_corpus(commands: Commands) -> None:
    corpus = commands.add("corpus", "corpus", "write the pages out as text, tokens or WARC", prints_data=True)
    corpus.add_argument(
        "-o", "-O", "--output", metavar="PATH", help="FILE.jsonl, FILE.warc, FILE.warc.gz or FOLDER/ (default: print)"
    )
    corpus.add_argument("--tokens", action="store_true", help="stemmed and segmented words in place of the text")
    corpus.add_argument("--topic", metavar="WORDS", help="report the share of pages on it (default: the crawl's)")
    corpus.add_argument("--on-topic", action="store_true", help="keep only the pages that are on the topic")
    corpus.add_argument("--keep-duplicates", action="store_true", help="keep every near-duplicate")
    corpus.add_argument("--dry-run", action="store_true", help="report, but write nothing")
    _add_stop_words(corpus)

    search = commands.add("search", "corpus", "search the stored pages", prints_data=True)
    search.add_argument("words", nargs="*", metavar="WORDS", help="""words, and '"phrases in double quotes"'""")
    search.add_argument("--limit", type=int, default=10, metavar="N", help="show this many pages (default: 10)")
    search.add_argument("--offset", type=int, default=0, metavar="N", help="after skipping this many")
    search.add_argument("--rebuild", action="store_true", help="first make the index anew from the database")
    _take_any_words(search)

    similar = commands.add("similar", "corpus", "how alike two pages are, or a page's neighbours", prints_data=True)
    similar.add_argument("first", metavar="A", help="a stored page's URL, or an HTML or text file")
    similar.add_argument("second", nargs="?", metavar="B", help="another; without it, list the pages nearest to A")
    similar.add_argument("--limit", type=int, default=10, metavar="N", help="list this many (default: 10)")
    _add_stop_words(similar)

    cluster = commands.add("cluster", "corpus", "group the pages by subject", prints_data=True)
    cluster.add_argument("-k", type=int, default=20, metavar="N", help="make this many clusters (default: 20)")
    cluster.add_argument("--top", type=int, default=3, metavar="N", help="show the N largest (default: 3)")
    _add_stop_words(cluster)


def _take_any_words(parser: ArgumentParser) -> None:
    """In a query, `-safe` is a word and not the option -s, and words may stand on both sides of an option."""
    parse = parser.parse_known_args

    def parse_query(words: list[str], namespace: Namespace | None) -> tuple[Namespace, list[str]]:
        args, rest = parse(
            [f" {word}" if _DASHED_WORD.match(word) else word for word in words], namespace or Namespace()
        )
        args.words += [word for word in rest if not word.startswith("--")]
        return args, [word for word in rest if word.startswith("--")]

    parser.parse_known_args = parse_query  # type: ignore[assignment, method-assign]


def _add_stop_words(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--stop-words",
        action="append",
        default=[],
        metavar="WORDS",
        help="more words to ignore: separated by commas, or a file of them",
    )

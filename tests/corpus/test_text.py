import pytest
from hypothesis import given
from hypothesis import strategies as st

from dipre_spider.corpus.text import main_text
from dipre_spider.corpus.words import TERM, stop_tokens, terms, tokens

PROSE = "A sentence that the page is there to say, and that goes on for long enough to be most of it."
LINKS = "".join(f'<a href="/{n}.html">Elsewhere</a> | ' for n in range(3))


@pytest.mark.parametrize(
    "clutter",
    [
        f"<nav>{LINKS}</nav>",
        f"<div>{LINKS}</div>",
        f"<header>Our slogan {LINKS}</header>",
        "<aside>Subscribe today</aside><footer>Copyright</footer>",
        '<div class="navheader"><table><tr><td><a href="a">Prev</a><th>Chapter one</table></div>',
        '<div id="footer">Copyright</div><div class="cookie-banner">We use cookies</div>',
        "<script>var x = 1</script><style>p {}</style><!-- note --><noscript>Turn scripts on</noscript>",
        '<p hidden>Unseen</p><p style="display:none">Unseen</p><a href="#top">¶</a>',
    ],
)
def test_clutter_is_left_out(clutter):
    assert main_text(f"<title>T</title><body>{clutter}<p>{PROSE}</p>{clutter}") == ("T", PROSE)


@pytest.mark.parametrize(
    "content",
    [
        '<div class="wy-nav-content"><h1>Kept</h1></div>',
        '<section id="navigation"><h2>Kept</h2></section>',
        '<div class="naval unavailable">Kept</div>',
        '<div class="sidebar">Kept</div>',
        "<article><header>Kept</header></article>",
        '<ul><li>Kept, <a href="a">with</a> <a href="b">three</a> <a href="c">links</a> in its words</ul>',
        "<ul>" + '<li><a href="book">Kept</a>' * 50 + "</ul>",
    ],
)
def test_content_that_looks_like_clutter_is_kept(content):
    assert "Kept" in main_text(f"{content}<p>{PROSE}</p>").body


def test_a_declared_main_part_is_all_that_is_read():
    assert main_text(f"<div>{PROSE}</div><main>Short</main>").body == "Short"


def test_entities_are_decoded_and_control_characters_dropped():
    text = main_text("<title> Fish &amp;\n chips\x1b </title><p>caf&eacute;&nbsp;&#x4e2d; co&shy;op\x07</p><p>Next</p>")
    assert text == ("Fish & chips", "café 中 coop\n\nNext")


def test_a_page_without_a_title_is_named_by_its_heading():
    assert main_text("<svg><title>icon</title></svg><h1>Heading</h1>").title == "Heading"
    assert main_text("<title>Frames</title><frameset></frameset>") == ("Frames", "")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The Computers aren't RUNNING; they’re stopped!", "comput run stop"),
        ("我们的數據庫和操作系统。", "数据库 操作系统"),
        ("用Python编写crawlers，版本３", "用 python 编写 crawler 版本 3"),
        ("Django’s pg_dump © → ★ 😀 ・", "django pg dump"),
        ("乾隆 हिन्दी cafe\u0301", "乾隆 हिन्दी café"),
        ("x" * 65, ""),
    ],
)
def test_tokens(text, expected):
    assert tokens(text) == expected.split()


def test_a_users_stop_word_covers_its_forms():
    assert stop_tokens(["Databases, 數據庫"]) == set(tokens("database 数据库"))


@given(st.text())
def test_any_text_gives_one_term_a_match_and_no_token_with_a_space(text):
    assert len(" ".join(terms(text)).split()) == len(TERM.findall(text))
    assert " ".join(tokens(text)).split() == tokens(text)

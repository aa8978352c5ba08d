from urllib.parse import urljoin, urlsplit

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from dipre_spider.crawl.links import LinkRules, page_links
from dipre_spider.task import Source
from dipre_spider.urls import canonical, host_of, site_of


def run_of(pieces):
    return st.lists(st.sampled_from(pieces), max_size=8).map("".join)


PIECES = [*"/////..ab~%?&=;#@:+ \\é书[]|\t\n", "..", "%2e", "%2F", "%41", "%4", "%31", "%25", "%e9", "%3B", "%20"]
PIECES += [";jsessionid=1", ";%6Asessionid=1", "/(S(a1))", "utm_source=x", "sid=" + "a1" * 16]
HOSTS = ["example.com", "EXAMPLE.com.", "bücher.example", "127.0.0.1", "[::1]", "[FE80::1]", "a_b", "u:p@example.com"]
urls = st.builds(
    "{}://{}{}/{}".format,
    st.sampled_from(["http", "https", "HTTP"]),
    st.sampled_from(HOSTS),
    st.sampled_from(["", "", ":", ":80", ":443", ":080", ":8080"]),
    run_of(PIECES),
)
plain_paths = run_of([*"//.ab~,+-_", ".."])


@settings(max_examples=300)
@given(urls)
@example("http://example.com/%%34%31")
@example("http://example.com/a;%6Asessionid=1")
@example("http://example.com/(S(a1))/(S(b2))/x/../(S(c3))/.")
@example("http://example.com/(S(a1));jsessionid=1/a")
def test_a_canonical_url_stays_as_it_is(url):
    once = canonical(url)
    assert once is not None
    assert canonical(once) == once


@given(urls)
def test_a_canonical_url_is_ascii_with_no_fragment_password_or_dots(url):
    found = canonical(url)
    parts = urlsplit(found)
    assert found.isascii() and found.isprintable() and not {" ", "#"} & set(found)
    assert parts.username is None and not {".", ".."} & set(parts.path.split("/"))
    assert (site_of(found), host_of(site_of(found))) == (parts.netloc, parts.hostname)


@given(st.sampled_from(["http://", "https://", "http://[", "//", ""]), st.text() | run_of([*PIECES, "\ud800"]))
def test_any_text_gives_an_http_url_or_none(start, rest):
    found = canonical(start + rest)
    assert found is None or (found.startswith(("http://", "https://")) and canonical(found) == found)


@given(st.sampled_from(["", ":80", ":443", ":8080"]), plain_paths)
def test_the_shortcut_for_plain_urls_agrees_with_the_long_way(port, path):
    url = f"http://example.com{port}/{path}"
    assert canonical(url) == canonical(url + "#top")


@given(st.permutations(["a=1", "b", "c=", "d=%2F", "utm_medium=mail", "PHPSESSID=1"]))
def test_the_order_of_arguments_and_tracking_do_not_count(arguments):
    assert canonical("http://example.com/?" + "&".join(arguments)) == "http://example.com/?a=1&b&c=&d=%2F"


@pytest.mark.parametrize(
    ("first", "second"), [("a%2Fb", "a/b"), ("a", "A"), ("a", "a/"), ("?a", "?a="), ("?a=1&a=2", "?a=2&a=1")]
)
def test_what_a_server_may_tell_apart_stays_apart(first, second):
    assert canonical(f"http://example.com/{first}") != canonical(f"http://example.com/{second}")


@pytest.mark.parametrize(
    "query",
    ["s=science-fiction-books", "s=internationalization", "sid=1234567890123456789", "session=2019-2020-regular"],
)
def test_a_search_term_or_a_record_is_not_taken_for_a_session_id(query):
    assert canonical(f"http://example.com/?{query}&sid={'0f' * 16}") == f"http://example.com/?{query}"


def leads_to(base, target):
    tree, rules = LexborHTMLParser(f'<a href="{target}">'), LinkRules(Source(allowed_domains=("*",)))
    return next((url for _, url, _ in page_links(base, tree, "utf-8", rules)), None)


@given(
    st.sampled_from(["http://a.test/", "https://a.test/b/c/d.html?q=/x/"]),
    st.sampled_from(["", "/", "//b.test/", "http:", "https://b.test/"]),
    run_of(["../", "./", "a/", "é/"]),
    st.sampled_from(["x", ".", "..", "x.html?a=../b", "?b", "./a:b", "x#y"]),
)
def test_a_link_leads_where_rfc_3986_says(base, start, folders, end):
    target = start + folders + end
    assert leads_to(base, target) == canonical(urljoin(base, target))


@pytest.mark.parametrize(
    ("target", "path"),
    [
        ("/web/http://b.test/x.html", "/web/http://b.test/x.html"),
        ("x.html?page=2", "/b//c/x.html?page=2"),
        ("../Help:x.html", "/b//Help:x.html"),
        ("..\\..\\x.html", "/b/x.html"),
        ("\\x.html", "/x.html"),
    ],
)
def test_a_link_leads_where_it_does_in_a_browser(target, path):
    assert leads_to("http://a.test/b//c/d.html", target) == f"http://a.test{path}"

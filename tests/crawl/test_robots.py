import pytest

from tests.support.books import FIELDS, book_list, links, make_books
from tests.support.servers import Reply

pytestmark = pytest.mark.usefixtures("patient")

BOOKS = make_books(10)


def redirect(target):
    return Reply(status=302, headers={"Location": target})


def crawled(user, serve, robots, paths, more=(), **options):
    """Of the paths that the start page links to, those that are asked for."""
    site = serve({"/robots.txt": robots, "/index.html": book_list(BOOKS) + links(paths), **dict(more)})
    user.crawl(site, seeds=user.seeds(FIELDS, BOOKS[:3]), **options)
    return [path for path in paths if path in site.paths]


def test_a_redirect_of_robots_txt_is_followed_to_the_letter(user, serve):
    moved = {"/robots.txt?PHPSESSID=1": "User-agent: *\nDisallow: /a"}
    assert crawled(user, serve, redirect(*moved), ["/a.html", "/b.html"], moved) == ["/b.html"]


def test_the_rules_hold_for_the_spelling_that_a_redirect_asks_for(user, serve):
    site = serve({"/robots.txt": "User-agent: *\nDisallow: /*?PHPSESSID=", "/index.html": links(["a.html"])})
    site.pages["/a.html"] = redirect("/a.html?PHPSESSID=1")
    user.crawl(site, seeds=user.seeds(FIELDS, BOOKS[:3]))
    assert site.paths == ["/index.html", "/a.html"]


def test_paths_compare_by_octet_in_any_encoding(user, serve):
    rules = (
        "\ufeffUser-agent: *\nDisallow: /%d6%d0\nDisallow: /书\nDisallow: /%7Ea\n".encode()
        + "Disallow: /国".encode("gbk")
    )
    shut, free = ["/%D6%D0.html", "/%E4%B9%A6.html", "/~a.html", "/%B9%FA.html"], ["/%CE%C4.html", "/%E4%B9%A7.html"]
    assert crawled(user, serve, rules, shut + free) == free


def test_the_size_limit_cuts_no_rule_in_half(user, serve):
    head = "User-agent: *\nDisallow: /a\n#"
    rules = head.ljust(512 * 1024 - len("\nDisallow: /"), "#") + "\nDisallow: /private"
    assert crawled(user, serve, rules, ["/a.html", "/b.html"]) == ["/b.html"]


@pytest.mark.parametrize("agent", ["shelfbot/2.0", "Mozilla/5.0 (compatible; ShelfBot/2.0; +https://a.example/)"])
def test_the_groups_that_name_the_crawler_are_merged_and_the_longest_rule_wins(user, serve, agent):
    rules = "User-agent: ShelfBot/1.0\nDisallow: /a\n\nUser-agent: *\nDisallow: /c\n\nUser-agent: shelfbot\nAllow: /ab"
    paths = ["/a.html", "/ab.html", "/c.html"]
    assert crawled(user, serve, rules, paths, settings={"USER_AGENT": agent}) == paths[1:]


def test_x_robots_tag_counts_on_any_line_but_not_for_another_crawler(user, serve):
    def tagged(name, *lines):
        def answer(request):
            head = "".join(f"X-Robots-Tag: {line}\r\n" for line in lines)
            request.wfile.write(f"HTTP/1.0 200 OK\r\n{head}\r\n{links([f'from-{name}.html'])}".encode())

        return {f"/{name}.html": answer}

    pages = tagged("other", "googlebot: noindex, nofollow") | tagged("first", "max-snippet: 5, nofollow", "noarchive")
    pages |= tagged("named", "otherbot: noindex, Dipre-Spider: nofollow")
    site = serve({"/index.html": links(pages), **pages})
    user.crawl(site, seeds=user.seeds(FIELDS, BOOKS[:3]))
    assert [path for path in site.paths if "from" in path] == ["/from-other.html"]


@pytest.mark.parametrize(
    "rules",
    [
        "User-agent: dipre\nDisallow: /b\n\nUser-agent: *\nDisallow: /a",
        "User-agent: *\nCrawl-delay: 0\nClean-param: ref\nUser-agent: otherbot\nDisallow: /a",
        "User-agent: otherbot\nCrawl-delay: 3600\nUser-agent: *\nDisallow: /a\nUser-agent: third\nDisallow: /b",
    ],
    ids=["the start of our name", "other records in a group", "another crawler's delay"],
)
def test_a_group_is_ours_by_our_whole_name_and_ends_only_after_a_rule(user, serve, rules):
    assert crawled(user, serve, rules, ["/a.html", "/b.html"]) == ["/b.html"]


def shut_site(serve):
    headers = {"X-Robots-Tag": "nofollow", "ETag": None}
    return serve({"/index.html": Reply(book_list(BOOKS) + links(["a.html"]), headers=headers)})


def test_a_headers_nofollow_holds_when_stored_links_are_read_again(any_user, serve):
    site, seeds = shut_site(serve), any_user.seeds(FIELDS, BOOKS[:3])
    any_user.crawl(site, seeds=seeds)
    any_user.crawl(relation="books", follow="all")
    any_user.dipre("learn", "--seeds", seeds, "--relation", "copy", "--pages-from", "books")
    any_user.crawl(relation="copy")
    assert "/a.html" not in site.paths
    any_user.crawl(relation="books", refresh="none", settings={"ROBOTSTXT_OBEY": False})
    assert "/a.html" in site.paths


def test_links_are_followed_once_the_header_is_gone(user, serve):
    site = shut_site(serve)
    user.crawl(site, seeds=user.seeds(FIELDS, BOOKS[:3]))
    del site.pages["/index.html"].headers["X-Robots-Tag"]
    user.crawl(relation="books")
    assert "/a.html" in site.paths


def test_a_headers_nofollow_holds_through_an_archive(user, serve):
    site, seeds = shut_site(serve), user.seeds(FIELDS, BOOKS[:3])
    user.crawl(site, seeds=seeds)
    user.dipre("corpus", "-o", "a.warc")
    user.dipre("import", "a.warc", "--seeds", seeds, "--relation", "copy")
    user.crawl(site, relation="copy")
    assert "/a.html" not in site.paths

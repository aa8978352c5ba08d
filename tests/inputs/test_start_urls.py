import pytest

from dipre_spider.errors import DipreError
from dipre_spider.inputs.start_urls import check_start_urls, read_start_urls
from dipre_spider.urls import MAX_URL_LENGTH

FIRST, SECOND = BOTH = ("https://example.com/books/", "https://example.org/list")


def read(text, credentials=None):
    return check_start_urls(read_start_urls(str(text)), {} if credentials is None else credentials)


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        ("example.com", "https://example.com/"),
        (" WWW.Example.com/Books#top ", "https://www.example.com/Books"),
        ("//example.com/a", "https://example.com/a"),
        ("example.com:443", "https://example.com/"),
        ("example.com:8080/a", "http://example.com:8080/a"),
        ("localhost:8000", "http://localhost:8000/"),
        ("127.0.0.1/a", "http://127.0.0.1/a"),
        ("[::1]:8000", "http://[::1]:8000/"),
        ("bücher.example/书", "https://xn--bcher-kva.example/%E4%B9%A6"),
        ("example.com/?next=http://example.org/", "https://example.com/?next=http://example.org/"),
        ("localhost:8000/ann@example.com", "http://localhost:8000/ann@example.com"),
        ("example.com:8080/@ann", "http://example.com:8080/@ann"),
        ("example.com:8080/?to=ann@example.org", "http://example.com:8080/?to=ann@example.org"),
        ("http:/example.com", "http://example.com/"),
        ("<https://example.com/>", "https://example.com/"),
        ('"https://example.com/"', "https://example.com/"),
        ("https://example.com/list,2.html?ids=1,2", "https://example.com/list,2.html?ids=1,2"),
    ],
)
def test_a_url_as_people_type_it(typed, url):
    assert read(typed) == (url,)


@pytest.mark.parametrize("separator", [",", ", ", ";", " ", "\n", "，"])
def test_several_urls_in_one_argument(separator):
    assert read(separator.join([FIRST, "example.org/list", FIRST, ""])) == BOTH


FILES = {
    "plain": f"{FIRST}\n{SECOND}",
    "Notepad": f"{FIRST}\r\n\r\n {SECOND} \r\n".encode("utf-16"),
    "BOM": f"{FIRST}\n{SECOND}\n".encode("utf-8-sig"),
    "title": f"Sites to read:\n\nurl\n{FIRST}\nexample.org/list\n",
    "comments": f"# shops\n{FIRST}  # the big one\n# example.net\n{SECOND}\n",
    "spreadsheet column": f'url,\n"{FIRST}",\n{SECOND},\n,\n',
    "names before": f'name,url\n"Shop, big",{FIRST}\nExample.org,{SECOND}\n',
    "names after": f"url;name\n{FIRST};Shop\nexample.org/list;Library\n",
    "tabs": f"{FIRST}\tShop\n{SECOND}\tLibrary\n",
    "one line": f"{FIRST}, {SECOND}\n",
    "Markdown": f"```\n- {FIRST}\n2. <{SECOND}>\n```\n",
}


@pytest.mark.parametrize("name", FILES)
def test_a_file_of_urls(name, tmp_path):
    (path := tmp_path / "my sites").write_bytes(FILES[name] if isinstance(FILES[name], bytes) else FILES[name].encode())
    assert read(path) == BOTH


def test_a_line_of_a_file_may_hold_commas_and_spaces(tmp_path):
    (path := tmp_path / "urls.txt").write_text("url\nhttps://example.com/old maps?ids=1,2\n")
    assert read(path) == ("https://example.com/old%20maps?ids=1,2",)


@pytest.mark.parametrize(
    ("content", "cause"), [("", "holds no URL"), ("url\n", "holds no URL"), (f"{FIRST}\nshop\n", "'shop' is no http")]
)
def test_a_file_that_lacks_a_url(content, cause, tmp_path):
    (path := tmp_path / "urls.txt").write_text(content)
    with pytest.raises(DipreError, match=cause):
        read(path)


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("ftp://example.com/", "is no http or https URL"),
        ("htp://example.com/", "is no http or https URL"),
        ("file:///books.html", "is no http or https URL"),
        ("mailto:ann@example.com", "is no http or https URL"),
        ("https://", "is no http or https URL"),
        ("books", "and no file of start URLs"),
        ("书" * 100, "and no file of start URLs"),
        ("missing.txt", "Cannot read start URL file missing.txt"),
        ("../missing/urls", "Cannot read start URL file"),
        ("~no-such-user/urls.txt", "Cannot read start URL file"),
        ("urls.xlsx", "is a workbook"),
        (FIRST + "a" * MAX_URL_LENGTH, "is over 2,083 characters"),
    ],
    ids=lambda text: text[:30],
)
def test_a_refusal_names_the_cause(typed, cause):
    with pytest.raises(DipreError, match=cause):
        read(typed)


@pytest.mark.parametrize("scheme", ["https://", ""])
def test_a_password_leaves_the_url(scheme):
    credentials = {}
    assert read(f"{scheme}ann:s3cret%40home@example.com/books/", credentials) == (FIRST,)
    assert credentials == {"example.com": ("ann", "s3cret@home")}


@pytest.mark.parametrize(
    "start", ["ftp://ann:s3cret", "http://ann:s3cret/x", "http://ann:s3cret#", "http://a:s3cret x"]
)
def test_a_refusal_does_not_show_the_password(start):
    with pytest.raises(DipreError, match="is no http") as refusal:
        read(f"{start}@example.com/")
    assert "s3cret" not in str(refusal.value)


@pytest.mark.parametrize(
    "typed", ["http://u:12/s3cret@host", "u:12?s3cret@example.com", "http://ann.lee:/s3cret@example.com/a"]
)
def test_a_password_is_not_taken_for_a_port_and_a_path(typed):
    with pytest.raises(DipreError, match="In a password, write") as refusal:
        read(typed)
    assert "s3cret" not in str(refusal.value)

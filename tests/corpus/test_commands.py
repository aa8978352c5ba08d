import csv
import json
import os
import pty
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from warcio.archiveiterator import ArchiveIterator

from dipre_spider.cli.main import main
from dipre_spider.corpus.export import file_name
from tests.corpus.shelves import ROOT, page, paths, store_pages, subject_pages
from tests.support.books import links
from tests.support.servers import Reply
from tests.support.user import User

COMETS = "Comets orbit the sun, and telescopes follow their tails across the night sky for many weeks."
PAGES = {
    "sky.html": page("Comets", COMETS),
    "sky-print.html": page("Comets", COMETS + " Print"),
    "food.html": page("=Bread", "Knead the dough\u2028slowly. 烘焙麵包"),
    "blank.html": "<script>draw()</script>",
}


@pytest.fixture
def dipre(user, database, capsys, monkeypatch):
    """Runs a command in this process, on a store that holds PAGES, and gives what it printed."""
    store_pages(database, PAGES)
    monkeypatch.chdir(user.folder)

    def run(*words, status=0, data=database.folder):
        assert main([*map(str, words), "-s", f"DIPRE_DATA_DIR={data}", "-s", "DIPRE_DATABASE_URL="]) == status
        return capsys.readouterr()

    return run


def lines(text):
    return [json.loads(line) for line in text.splitlines()]


def test_a_topic_crawl_without_seeds_becomes_a_corpus(any_user, serve):
    law = "<title>法律</title><p>法院作出判决。</p>".encode("gbk")
    pages = {f"/{path}": html for path, html in PAGES.items()}
    pages["/law.html"] = Reply(law, headers={"Content-Type": "text/html; charset=gbk"})
    site = serve({"/index.html": links(pages), **pages})
    any_user.crawl(site, topic="comet telescope", relation="sky")
    assert "2 pages (33%). Add --on-topic" in any_user.dipre("corpus", "-o", "all.warc.gz").stderr
    assert paths(lines(any_user.dipre("corpus", "--on-topic").stdout)) == ["sky.html"]
    with (any_user.folder / "all.warc.gz").open("rb") as file:
        records = ArchiveIterator(file, check_digests="raise")
        bodies = {record.rec_headers["WARC-Target-URI"]: record.content_stream().read() for record in records}
    assert bodies[f"{site.root}/law.html"] == law
    assert f"{site.root}/blank.html" in bodies and f"{site.root}/sky-print.html" not in bodies
    any_user.dipre("import", "all.warc.gz", "--seeds", any_user.seeds(["x"], [["one"], ["two"]], "again.csv"))
    assert paths(any_user.json("search", "判決", "--relation", "again")) == ["law.html"]


def test_near_duplicates_are_kept_once(dipre):
    done = dipre("corpus")
    assert lines(done.out)[1:] == [
        {"url": ROOT + "sky.html", "title": "Comets", "text": COMETS, "duplicates": [ROOT + "sky-print.html"]}
    ]
    assert done.err == "Wrote 2 of 4 pages. Left out: 1 near-duplicate, 1 without text.\n"
    assert len(lines(dipre("corpus", "--keep-duplicates").out)) == 3


def test_tokens_leave_out_the_users_stop_words(dipre, user):
    (user.folder / "stop.txt").write_text("kneading\n麵包\n", "utf-8")
    dipre("corpus", "--tokens", "--stop-words", "stop.txt", "--stop-words", "slowly,bread", "-o", "out/tokens.jsonl")
    assert lines((user.folder / "out/tokens.jsonl").read_text("utf-8"))[0]["tokens"] == ["dough", "烘焙"]


def test_a_dry_run_reports_and_writes_nothing(dipre, user):
    report = json.loads(dipre("corpus", "--topic", "dough", "--on-topic", "--dry-run", "--json", "-o", "a.jsonl").out)
    assert report.items() >= {"stored": 4, "kept": 1, "off_topic": 2, "empty": 1, "on_topic_share": 0.25}.items()
    assert not (user.folder / "a.jsonl").exists()


def test_a_folder_is_brought_up_to_date_and_other_files_are_left_alone(dipre, user):
    folder = user.folder / "texts"
    dipre("corpus", "-o", "texts", "--keep-duplicates")
    (folder / "mine.txt").write_text("mine")
    with (folder / "index.csv").open("a") as index:
        index.write("mine.txt,,\n")
    dipre("corpus", "-o", "texts/")
    food, sky = csv.DictReader((folder / "index.csv").read_text("utf-8-sig").splitlines())
    assert {path.name for path in folder.iterdir()} == {"index.csv", "mine.txt", food["file"], sky["file"]}
    assert (sky["url"], food["title"]) == (ROOT + "sky.html", "'=Bread")
    assert (folder / sky["file"]).read_text() == f"Comets\n\n{COMETS}\n"


@given(st.text() | st.sampled_from(["../../x", "%2e%2e%2f", "长" * 300]))
def test_any_url_gives_a_plain_file_name_of_its_own(path):
    name = file_name(ROOT + path)
    assert name.removesuffix(".txt").replace("-", "a").replace("_", "a").isalnum() and len(name.encode()) < 143
    assert name != file_name(ROOT + path + "?")


def test_search_marks_matches_and_says_how_to_see_more(dipre):
    shown = dipre("search", "telescope", '"night sky"', "--limit", 1).out
    assert shown.startswith(f"1. Comets\n   {ROOT}sky.html\n")
    assert "**telescopes** follow their tails across the **night sky**" in shown
    assert shown.endswith("Found 2 pages. For more, add --offset 1.\n")
    assert dipre("search", "--rebuild").err == "Indexed 4 pages.\n"


def test_words_with_dashes_are_searched_for_but_a_mistyped_option_is_not(dipre):
    assert json.loads(dipre("search", "-sun", "--json", "-dough", "-").out)["total"] == 3
    with pytest.raises(SystemExit):
        dipre("search", "sun", "--limti", 3)


def test_a_terminal_gets_colour_but_nothing_that_a_page_slipped_in(user, database):
    store_pages(database, {"a.html": page("[red]Trap\x1b]0;x\x07", "bait \x1b[2J &#27;[2J [/bold] :smile:")})
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "dipre_spider", "search", "bait"]
    subprocess.run(command, env={**user.env, "TERM": "xterm", "NO_COLOR": ""}, stdout=theirs, check=True)
    shown = os.read(ours, 9999).decode()
    os.close(ours), os.close(theirs)
    assert "\x1b[1;33mbait\x1b[0m [2J [2J [/bold] :smile:" in shown and "[red]Trap]0;x" in shown


def test_similar_takes_pages_and_files(dipre, user):
    (user.folder / "a.html").write_text(PAGES["sky.html"])
    (user.folder / "b.txt").write_text(f"Comets. {COMETS}")
    assert dipre("similar", ROOT + "sky.html", "b.txt").out == "1.0000\n"
    assert dipre("similar", "a.html", "--limit", 1).out == f"1.000  Comets  {ROOT}sky.html\n"
    assert paths(json.loads(dipre("similar", ROOT + "sky.html", "--json").out)) == ["sky-print.html"]
    assert json.loads(dipre("similar", "a.html", "b.txt", "--json", data="empty").out) == {"similarity": 1}


def test_cluster_shows_the_three_largest_of_twenty(dipre, database):
    store_pages(database, subject_pages(sky=40, food=30), "many")
    every = json.loads(dipre("cluster", "--relation", "many", "--top", 99, "--json").out)
    blocks = dipre("cluster", "--relation", "many").out.split("\n\n")
    assert (len(every), sum(cluster["size"] for cluster in every), len(blocks)) == (20, 70, 3)
    assert blocks[0].startswith(f"1. {max(cluster['size'] for cluster in every)} pages: {every[0]['terms'][0]}, ")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("corpus -o pages.pdf", "End it in .jsonl"),
        ("corpus -o pages.warc --tokens", "raw pages"),
        ("corpus -o index.csv/pages.jsonl", "Cannot write"),
        ("corpus -o .", "is not from dipre corpus"),
        ("corpus --on-topic", "has no topic"),
        ("corpus --stop-words missing.txt", "Cannot read stop word file"),
        ("search", "what to search for"),
        ("search comet --relation unvisited", "has no stored pages"),
        ("similar missing.html", "Cannot read file"),
        (f"similar {ROOT}missing.html", "no stored page"),
        ("cluster -k 0", "k must be 1 or more"),
    ],
)
def test_mistakes_get_one_clear_message(dipre, user, database, words, message):
    store_pages(database, {}, "unvisited")
    (user.folder / "index.csv").write_text("my own table")
    command, *rest = words.split()
    assert message in dipre(command, "--relation", "notes", *rest, status=2).err
    assert (user.folder / "index.csv").read_text() == "my own table"


def test_the_index_moves_with_the_store(dipre, user, postgres):
    found = dipre("search", "comets", "--json").out
    moved = User(user.folder, postgres.new_database())
    moved.dipre("move")
    [folder] = (user.folder / "data" / "corpus").iterdir()
    assert folder.name.startswith("postgresql") and list(folder.glob("*/search"))
    assert moved.json("search", "comets") == json.loads(found)

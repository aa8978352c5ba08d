import json
import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfVectorizer

from dipre_spider.corpus import api
from dipre_spider.corpus.counts import count_tokens
from dipre_spider.corpus.duplicates import THRESHOLD, candidates, find_duplicates
from dipre_spider.corpus.index import Entry
from dipre_spider.corpus.topics import on_topic
from dipre_spider.corpus.vectors import page_vectors
from dipre_spider.corpus.words import tokens
from dipre_spider.errors import DipreError
from tests.corpus.shelves import ROOT, SUBJECTS, page, paths, store_pages, subject_pages


def counts_of(texts):
    return count_tokens(Entry(f"{n:05}", tokens=" ".join(tokens(text))) for n, text in enumerate(texts))


def edited_texts(seed, originals, copies):
    """Texts with words as unevenly used as in a language, and copies of them that are edited more or less."""
    rng, vocabulary = random.Random(seed), [f"w{n}" for n in range(3000)]
    weights = np.cumsum([1 / rank for rank in range(1, 3001)]).tolist()
    texts = [rng.choices(vocabulary, cum_weights=weights, k=rng.randint(1, 120)) for _ in range(originals)]
    for _ in range(copies):
        share = rng.random() / 6
        texts.append([rng.choice(vocabulary) if rng.random() < share else word for word in rng.choice(texts)])
    return [" ".join(text) for text in texts]


def check_against_all_pairs(vectors):
    cosines, originals = np.triu((vectors @ vectors.T).toarray(), 1), find_duplicates(vectors)
    kept = [row for row in range(vectors.shape[0]) if row not in originals]
    assert cosines[np.ix_(kept, kept)].max() <= THRESHOLD + 1e-6
    assert all(first not in originals and cosines[first, copy] > THRESHOLD - 1e-6 for copy, first in originals.items())
    return set(zip(*np.nonzero(cosines > THRESHOLD), strict=True))


def test_every_near_duplicate_among_2000_pages_is_found_with_few_comparisons():
    vectors = page_vectors(counts_of(edited_texts(0, 1400, 600)))
    compared = {(row, other) for row, others in candidates(vectors, {}) for other in others}
    exact = check_against_all_pairs(vectors)
    assert len(exact) > 300 and exact <= compared
    assert len(compared) < 0.02 * 2000 * 1999 / 2


@settings(max_examples=60)
@given(st.lists(st.lists(st.sampled_from("b c d e f g".split()), max_size=12).map(" ".join), min_size=1, max_size=25))
def test_no_two_kept_pages_are_near_duplicates_and_each_dropped_one_has_a_kept_twin(texts):
    check_against_all_pairs(page_vectors(counts_of(texts)))


def test_similarity_is_scikit_learns_tf_idf_cosine(any_database):
    texts = edited_texts(1, 3, 3)
    relation = store_pages(any_database, {f"{n}.html": text for n, text in enumerate(texts)})
    vectors = TfidfVectorizer(sublinear_tf=True).fit_transform(texts)
    expected = (vectors @ vectors.T).toarray()[5]
    first = ROOT + "5.html"
    assert [api.similarity(any_database, relation, first, f"{ROOT}{n}.html") for n in range(6)] == pytest.approx(
        expected, abs=1e-4
    )
    near = api.neighbours(any_database, relation, first, limit=3)
    assert paths(near) == [f"{n}.html" for n in np.argsort(-expected[:5], kind="stable")[:3]]
    assert [one["similarity"] for one in near] == pytest.approx(sorted(expected[:5])[::-1][:3], abs=1e-4)


def test_files_are_read_as_html_or_text_in_any_encoding(database, tmp_path):
    text = "法院根据合同条款作出判决，被告应当赔偿原告的全部损失。"
    relation, url = store_pages(database, {"a.html": page("", text), "b.html": "other"}), ROOT + "a.html"
    html = page("", text).replace("utf-8", "gbk")
    for content in (text.encode(), text.encode("gbk"), text.encode("utf-16"), html.encode("gbk")):
        assert api.similarity(database, relation, url, content) == 1
    assert api.similarity(database, relation, url, b"") == 0
    assert api.similarity(database, relation, b"unseen words", b"unseen things") == 0.5
    assert api.similarity(database, relation, b"unseen words", b"unseen things", stop_words=["word", "thing"]) == 1
    for binary in (b"%PDF-1.7 text", b"\x89PNG\r\n\x1a\n" + bytes(range(32)) * 20):
        with pytest.raises(DipreError, match="neither HTML nor plain text"):
            api.neighbours(database, relation, binary)
    (tmp_path / "a.txt").write_text(text)
    with pytest.raises(DipreError, match="no stored page"):
        api.neighbours(database, relation, str(tmp_path / "a.txt"))


def test_clusters_follow_subjects_whatever_the_order_of_the_crawl(database):
    pages = subject_pages(food=20, sky=30, 法=10)
    found = api.clusters(database, store_pages(database, pages), k=3)
    assert [cluster["size"] for cluster in json.loads(json.dumps(found))] == [30, 20, 10]
    for cluster, subject in zip(found, ["sky", "food", "法"], strict=True):
        assert len(cluster["terms"]) == 10 and set(cluster["terms"]) <= {"note", *SUBJECTS[subject]}
        assert [path.startswith(subject) for path in paths(cluster["pages"])] == [True] * 5
    backwards = store_pages(database, dict(reversed(pages.items())), "backwards")
    assert api.clusters(database, backwards, top=20) == api.clusters(database, store_pages(database, pages), top=20)


def test_the_page_nearest_the_centre_comes_first(database):
    relation = store_pages(database, {"a.html": "red green", "b.html": "blue pink", "c.html": "red green blue pink"})
    [cluster] = api.clusters(database, relation, k=1, stop_words=["pink"])
    assert paths(cluster["pages"])[0] == "c.html"
    assert sorted(cluster["terms"]) == ["blue", "green", "red"]


@pytest.mark.parametrize(
    ("texts", "sizes"),
    [([], []), (["", "the"], []), (["one"], [1]), (["42"], [1]), (["twin", "twin", "odd", ""], [2, 1])],
)
def test_tiny_corpora(database, texts, sizes):
    relation = store_pages(database, {f"{n}.html": text for n, text in enumerate(texts)})
    assert [cluster["size"] for cluster in api.clusters(database, relation)] == sizes
    assert api.neighbours(database, relation, b"unrelated") == []
    assert api.search(database, relation, "unrelated") == {"total": 0, "hits": []}


def test_a_page_is_on_a_topic_that_it_treats_in_more_than_passing():
    counts = counts_of(
        ["Machines that learn", "washing machines", "machine learning " + "pad " * 999, "关系数据库系统", ""]
    )
    assert on_topic(counts, "machine learning").tolist() == [True, False, False, False, False]
    assert on_topic(counts, "washing，數據庫").tolist() == [False, True, False, True, False]
    with pytest.raises(DipreError, match="only stop words"):
        on_topic(counts, "the, ?")

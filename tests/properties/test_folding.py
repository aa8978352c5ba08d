from hypothesis import example, given
from hypothesis import strategies as st

from dipre_spider.extraction.folding import find_spans, fold, fold_bytes, fold_value, row_key, split_key

TRICKY = "aZ09 \t\n\x00\x7f\xa0\u200b\u0301-.,:\"'’“「—−。ßİẞǅéÅﬁ℃㎏½²³⁻ＡＢ１：紅樓夢红楼梦乾薴﹘︒′″‴ŉ"
texts = st.text(st.sampled_from(TRICKY) | st.characters(), max_size=30)
words = st.text("abcdefgé", min_size=1, max_size=8)


def test_folding_any_character_twice_changes_nothing():
    folded = {chr(code): fold(chr(code)) for code in [*range(0xD800), *range(0xF900, 0x10000)]}
    assert {char: once for char, once in folded.items() if fold(once) != once} == {}


@given(texts)
def test_each_character_folds_on_its_own(text):
    assert fold(text) == "".join(map(fold, text))


@given(texts)
def test_a_long_text_folds_as_its_parts_do(text):
    assert fold(text * 201) == fold(text) * 201
    assert fold_bytes(text) == fold(text).encode()


@given(texts)
def test_a_folded_value_is_its_own_identity(text):
    assert fold_value(fold_value(text)) == fold_value(text)


@given(st.lists(texts, min_size=1, max_size=5))
def test_a_key_splits_into_its_values(values):
    assert split_key(row_key(values)) == list(map(fold_value, values))


@given(st.integers(1, 10**9))
def test_signs_points_zeros_and_powers_tell_numbers_apart(number):
    spellings = [f"{number}", f"-{number}", f".{number}", f"-.{number}", f"0{number}", f"{number}3", f"{number}³"]
    assert len(set(map(fold_value, spellings))) == len(spellings)


@given(texts, texts, texts)
@example("", "1", "½")
def test_a_span_lies_in_the_text_and_holds_the_value(before, value, after):
    text = before + value + after
    for start, end in find_spans(text, value):
        assert 0 <= start < end <= len(text)
        assert fold_value(value) in fold(text[start:end])


@given(words, words, words)
def test_a_word_is_found_in_any_case_but_not_inside_another(before, word, after):
    start = len(before) + 2
    assert (start, start + len(word)) in find_spans(f"{before}, {word.upper()} ({after})", word)
    assert not list(find_spans(f"x{word}x", word))

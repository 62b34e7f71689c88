"""The tokenizer, and the windows that the encoders read."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from adescope.encoder.windows import WINDOW_BYTES, tidy_words, windows


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("sick#x", ["sick", "#", "x"]),
        ("tired!!!no", ["tired", "!!!", "no"]),
        ("ok🎉no nausea😩😩", ["ok", "🎉", "no", "nausea", "😩😩"]),
        ("@a_b CAN’T take 2.5 &amp; more", ["@a_b", "CAN’T", "take", "2.5", "&amp;", "more"]),
        ("see https://x.example/a?b=1 now", ["see", "https://x.example/a?b=1", "now"]),
    ],
)
def test_glued_words_come_apart(nlp, text, tokens):
    assert [token.text for token in nlp.make_doc(text)] == tokens


def test_the_encoder_reads_tidy_words(nlp):
    doc = nlp.make_doc("@a_b can’t sl\u200beep &amp; sooooo sad\nwww.x.example")
    assert " ".join(tidy_words(doc)) == "@user can't sleep & sooo sad . http"


def test_windows_end_with_a_sentence():
    words = ["this", "is", "one", "sentence", "."] * 100
    parts = [words[window] for window in windows(words)]
    assert len(parts) > 1
    assert all(part[0] == "this" and part[-1] == "." for part in parts)


@given(st.text(), st.integers(1, 60))
def test_windows_cover_any_text_and_never_overflow(nlp, text, repeats):
    doc = nlp.make_doc(text * repeats)
    assert doc.text == text * repeats
    words = tidy_words(doc)
    covered = set()
    for window in windows(words):
        assert 0 < len(" ".join(words[window]).encode()) <= WINDOW_BYTES
        covered.update(range(window.start, window.stop))
    assert covered == set(range(len(doc)))

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotations.narration.passages import Passage
from annotations.narration.values import Span, Word
from annotations.narration.windows import LONGEST, STEP, Window, find_speech, hold_back, pack
from tests.annotations.narration.builders import said, speech


def passage(text, seconds, confidence=0.9, silent=0.0):
    return Passage(Window([Span(0, seconds)], 0, seconds), "en", speech(text, confidence=confidence), silent)


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.tuples(st.sampled_from([0.0, 0.4, 0.9]), st.integers(1, 1500)), min_size=1, max_size=12))
def test_windows_hold_all_the_speech_once_and_fit_whisper(runs):
    chances = np.concatenate([np.full(frames, chance, np.float32) for chance, frames in runs])
    speech = find_speech(chances)
    windows = pack(speech, len(chances) * STEP, [20.0])
    assert [span for window in windows for span in window.speech] == speech
    assert all(window.seconds() <= LONGEST for window in windows)


def test_sparse_speech_is_not_held_back_whole():
    sparse = [Span(start, start + 1) for start in range(0, 180, 16)]
    [ready], last = hold_back(pack(sparse, 180, []), 90)
    assert (ready.speech, last.speech) == (sparse[:-1], sparse[-1:])


def test_words_get_their_times_back_after_a_pause_is_cut_out():
    window = Window([Span(10, 11), Span(30, 31)], 0, 40)
    half = window.seconds() / 2
    words = [Word("one", 0, half - 0.2), Word("two", half - 0.2, 2 * half)]
    assert [(w.start, w.end) for w in Passage(window, "en", words, 0).placed(100)] == [(110, 111), (130, 131)]


def test_a_loop_is_cut_off():
    looping = passage("It began " + "and it ran " * 8, 8)
    assert looping.is_suspect()
    assert said(looping.before_loop().words) == "It began and it ran"


def test_a_word_said_a_few_times_is_no_loop():
    assert not passage("some more words words words words", 2).is_suspect()


@pytest.mark.parametrize(
    "suspect", [passage("It stops early", 9), passage("Thank you.", 0.4, 0.4, 0.7)], ids=["skipped", "noise"]
)
def test_what_is_heard_again(suspect):
    assert suspect.is_suspect()

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotations.narration.narrate import conclude
from annotations.narration.values import Heard, Options, Reading, Take, TakeMark, TakeScreen
from tests.annotations.narration.builders import box_around, said, screen, speech

LINES = ("Billing", "18 seats", "Download receipts", "Unrelated")
BILLING, SEATS, RECEIPTS = (
    "First open the billing tab.",
    "This shows how many seats are taken.",
    "Then download the receipts.",
)
TALK = f"+3 {BILLING} {SEATS} {RECEIPTS}"  # the sentences start at 3.0, 5.0 and 7.6 s


def narrated(talk, strokes, changes=(), seconds=None, audio_seconds=20.0):
    screens = [TakeScreen(f"s{n}", "", at) for n, at in enumerate([0, *changes])]
    marks = [
        TakeMark(f"m{n}", f"s{sum(change <= at for change in changes)}", box_around(text, *LINES), at, at + 0.5)
        for n, (text, at) in enumerate(strokes)
    ]
    heard = Heard(speech(talk), "en", seconds=audio_seconds, readings={s.id: Reading(screen(*LINES)) for s in screens})
    return conclude(Take("audio", screens, marks, seconds), heard, Options())


def phrases(narration, things=None):
    return [thing.speech and said(narration.words, thing.speech) for thing in things or narration.marks]


@pytest.mark.parametrize("times", [(3.5, 5.5, 8), (1.5, 3.6, 6), (4.8, 7.4, 9.4)], ids=["during", "before", "after"])
def test_marks_find_their_phrases_whenever_they_are_drawn(times):
    assert phrases(narrated(TALK, zip(LINES, times, strict=False))) == [BILLING, SEATS, RECEIPTS]


def test_marks_may_be_drawn_out_of_order():
    assert phrases(narrated(TALK, [("18 seats", 4.2), ("Billing", 5.2)])) == [SEATS, BILLING]


def test_two_marks_may_share_a_phrase():
    talk = "Both billing and seats matter here. Nothing else is of any interest."
    assert phrases(narrated(talk, [("Billing", 0.3), ("18 seats", 1.6)])) == ["Both billing and seats matter here."] * 2


def test_a_mark_takes_its_whole_sentence_unless_another_claims_a_part():
    talk = "First open the billing tab, and then download all the receipts."
    assert phrases(narrated(talk, [("Billing", 0.5)])) == [talk]
    assert phrases(narrated(talk, [("Billing", 0.5), ("Download receipts", 2.2)])) == [
        "First open the billing tab,",
        "and then download all the receipts.",
    ]


def test_a_mark_never_spoken_of_has_no_speech_and_is_flagged():
    billing, unspoken, seats = narrated(
        f"{BILLING} +8 {SEATS}", [("Billing", 0.5), ("Unrelated", 5), ("18 seats", 11)]
    ).marks
    assert (unspoken.speech, unspoken.screen_text, unspoken.doubtful) == (None, "Unrelated", True)
    assert not billing.doubtful
    assert not seats.doubtful


def test_a_stroke_between_two_phrases_that_name_nothing_is_flagged():
    assert (
        narrated("We will get to that later on. +0.7 Nobody has ever asked about it.", [("Unrelated", 2.4)])
        .marks[0]
        .doubtful
    )


def test_marks_without_any_speech():
    narration = narrated("", [("Billing", 1)], changes=[5])
    assert phrases(narration) == [None]
    assert phrases(narration, narration.screens) == [None, None]


def test_speech_running_across_a_change_of_screen_is_not_cut():
    narration = narrated(TALK, [("Billing", 3.2), ("18 seats", 6.5)], changes=[6.5])
    assert phrases(narration, narration.screens) == [BILLING, f"{SEATS} {RECEIPTS}"]


def test_marks_are_still_in_time_after_an_hour_of_drift():
    talk = "+3590 It starts over on that side. Then it moves a bit further. It ends far away from us."
    strokes = [("Unrelated", 3594.5)]
    assert phrases(narrated(talk, strokes, seconds=3604, audio_seconds=3600)) == ["It starts over on that side."]


def test_lost_sound_is_not_taken_for_drift():
    assert phrases(narrated(TALK, [("Unrelated", 8)], seconds=20, audio_seconds=10)) == [RECEIPTS]


def test_sentences_joined_by_a_comma_are_parted_at_a_pause():
    talk = "We never lose a job, +0.6 it is sent again. If it fails twice more, +0.6 we give up."
    assert (
        said(narrated(talk, []).words) == "We never lose a job. It is sent again. If it fails twice more, we give up."
    )


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    talk=st.lists(st.sampled_from(["billing", "seats,", "and", "um", "done.", "+0.4", "+9"]), max_size=40),
    strokes=st.lists(st.tuples(st.sampled_from(LINES), st.floats(0, 30)), max_size=6),
    changes=st.lists(st.floats(0, 30), max_size=4).map(sorted),
)
def test_every_word_belongs_to_exactly_one_screen(talk, strokes, changes):
    narration = narrated(" ".join(talk), strokes, changes)
    assert " ".join(filter(None, phrases(narration, narration.screens))) == said(narration.words)
    assert len(narration.marks) == len(strokes)


def test_a_mark_drawn_in_a_long_pause_within_a_sentence_takes_the_sentence():
    talk = "Another boy +2.5 with a hoodie is +2.5 standing on +3 the right side."
    assert phrases(narrated(talk, [("Unrelated", 1.5)])) == ["Another boy with a hoodie is standing on the right side."]


def test_a_mark_drawn_in_silence_takes_what_is_said_next():
    talk = "That was the first part of it. +5 Nobody ever looks at that little icon."
    assert phrases(narrated(talk, [("Unrelated", 5.8)])) == ["Nobody ever looks at that little icon."]


def test_a_mark_made_on_stepping_back_to_a_screen_takes_the_words_spoken_then():
    late = TakeMark("m", "s0", box_around("Unrelated", *LINES), 5.6, 6.2)
    take = Take("audio", [TakeScreen("s0", "", 0), TakeScreen("s1", "", 4.8)], [late])
    narration = conclude(take, Heard(speech(TALK), "en"), Options())
    assert phrases(narration) == [SEATS]
    assert phrases(narration, narration.screens) == [BILLING, f"{SEATS} {RECEIPTS}"]


def test_two_marks_do_not_split_a_phrase_after_an_article():
    talk = "It sounds quite different than the +1 other long recording did."
    assert len(set(phrases(narrated(talk, [("Unrelated", 0.5), ("Unrelated", 3)])))) == 1

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotations.narration.drafting import draft_figure, draft_prose, draft_title
from annotations.narration.shapes import Box
from annotations.narration.text import parts
from annotations.narration.values import Label, ScreenText, ScreenWord, Word
from tests.annotations.narration.builders import screen, speech

SHOWN = ScreenText([[ScreenWord("Orders", (0, 200, 150, 44))], *screen("2,412 queries", "one row", "two rows").lines])


def label(shown, talk, number=1):
    return Label(number, Box((0, 0, 9, 9)), shown, speech(talk))


@pytest.mark.parametrize(
    ("talk", "written"),
    [
        ("Okay, so, um, this is the, uh, main page.", "This is the main page."),
        ("We, we skip the the locked rows.", "We skip the locked rows."),
        ("Then we call, we call it twice.", "Then we call it twice."),
        ("You sel- select the row.", "You select the row."),
        ("We should... we have to restart it.", "We have to restart it."),
        ("It took me, like, a whole day, you know.", "It took me a whole day."),
        ("There are five, sorry, six queries.", "There are six queries."),
        ("There are five. Sorry, six queries.", "There are six queries."),
        ("It is on the left, I mean, on the right.", "It is on the right."),
        ("that is all um.", "That is all."),
        ("Um. Okay.", ""),
    ],
)
def test_fillers_stutters_and_false_starts_are_dropped(talk, written):
    assert draft_prose(speech(talk), "en") == written


@pytest.mark.parametrize(
    "talk",
    [
        "The code is 4 4 7.",
        "It is very very slow.",
        "I like it, and you know that.",
        "Do not... do it now.",
        "So far it works.",
        "It failed. Sorry, it is late.",
        "It takes 5 seconds, sorry, 6 are left.",
        "Go to the ER.",
        "Well water is not safe.",
        "Like this, it never fails.",
    ],
)
def test_what_carries_meaning_is_kept(talk):
    assert draft_prose(speech(talk), "en") == talk


@pytest.mark.parametrize(
    ("language", "talk", "written"),
    [
        ("tr", "Evet, ııı, işlem yavaş yavaş bitiyor.", "İşlem yavaş yavaş bitiyor."),
        ("de", "äh, er kommt um acht", "Er kommt um acht."),
        ("pt", "um erro", "Um erro."),
        ("ja", "電球 が 灯 って いた", "電球が灯っていた。"),
    ],
)
def test_each_language_has_its_own_fillers_and_capitals(language, talk, written):
    assert draft_prose(speech(talk), language) == written


def test_a_command_keeps_its_small_letter_and_a_correction_may_hold_spaces():
    words = [Word("kubectl", 0, 1, term=True), Word("lists the", 1, 2), Word("", 2, 2), Word("pods", 2, 3)]
    assert draft_prose(words, "en") == "kubectl lists the pods."


@pytest.mark.parametrize(
    ("shown", "talk", "meaning"),
    [
        ("2,412 queries", "Here you can see 2,412 queries, one for every row.", "one for every row"),
        ("select_related", "And select_related is the line that removes them.", "the line that removes them"),
        ("DEBUG = False", "And please, never switch this on.", "never switch this on"),
        ("cache", "The cache is not the problem.", "is not the problem"),
        ("timeout", "I first thought it was that.", "I first thought it was that"),
        ("2,412 queries", "Here you can see 2,412 queries.", ""),
        ("Save", "", ""),
    ],
)
def test_a_label_says_what_its_text_means(shown, talk, meaning):
    assert draft_figure(speech(talk), [label(shown, talk)], SHOWN, "en").meanings == [meaning]


def test_a_card_says_each_sentence_once():
    talk = "This is the slow page. Each row fetches its customer. It adds up. So always count the queries."
    draft = draft_figure(speech(talk), [label("2,412 queries", ""), label("one row", "", 2)], SHOWN, "en")
    assert (draft.card_title, draft.card_text) == ("The slow page", "Each row fetches its customer. It adds up.")
    assert draft.takeaway == "Always count the queries."
    assert (draft.look_order, draft.caption) == ("2,412 queries → one row", "Orders")
    assert draft.alt == "Screenshot of “Orders”. Marked: 1 “2,412 queries”, 2 “one row”."


def test_the_first_card_does_not_repeat_the_guides_title():
    words = speech("Let me show you why the import timed out. It read every file twice. That took an hour.")
    title = draft_title(words, [SHOWN], "en")
    draft = draft_figure(words, [], SHOWN, "en", title)
    assert title == "Why the import timed out"
    assert (draft.card_title, draft.card_text) == ("It read every file twice", "That took an hour.")


def test_a_title_falls_back_on_the_screen_and_then_on_nothing():
    assert draft_title([], [SHOWN], None) == "Orders"
    assert draft_title([], [], None) == ""


@pytest.mark.parametrize(("language", "alt"), [("en", "Screenshot."), ("tr", "Ekran görüntüsü.")])
def test_a_figure_with_nothing_still_has_alt_text_and_a_caption(language, alt):
    draft = draft_figure([], [], ScreenText(), language)
    assert (draft.alt, draft.caption + ".", draft.card_text) == (alt, alt, "")


VOCABULARY = "this is the page, so um, and I mean, sorry, like, we... not never 12 40, here. Okay, you know, ... ? —"


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(VOCABULARY.split()), max_size=20).map(" ".join))
def test_a_draft_adds_no_word_and_loses_no_negation(talk):
    draft = draft_figure(speech(talk), [label("page", talk)], ScreenText(), "en")
    card = set(parts(f"{draft.card_title} {draft.card_text} {draft.takeaway}"))
    assert card | set(parts(draft.meanings[0])) <= {*parts(talk), "page"}
    assert {"not", "never"} & set(parts(talk)) <= card


def test_a_card_with_the_authors_own_title_keeps_its_first_sentence():
    talk = "This is the slow page. Each row fetches its customer."
    assert draft_figure(speech(talk), [], SHOWN, "en", "The slow page", own_title=True).card_text == talk


@pytest.mark.parametrize("top", ["Product Syn (.l", "stayupdated_test> INSERT INTO", "ann@example.org"])
def test_unmarked_text_that_is_no_heading_is_not_used(top):
    draft = draft_figure([], [], screen(top, "password hunter two"), "en")
    assert (draft.caption, draft.alt, draft_title([], [screen(top)], "en")) == ("Screenshot", "Screenshot.", "")


def test_a_spanish_exclamation_keeps_both_its_marks():
    assert draft_title(speech("¡La página ya carga rápido!"), [], "es") == "¡La página ya carga rápido!"

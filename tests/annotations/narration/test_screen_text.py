import pytest

from annotations.narration.screen_text import text_under
from annotations.narration.shapes import Arrow, Box
from annotations.narration.text import join_words
from tests.annotations.narration.builders import box_around, screen

LINES = (
    "Database 2,412 queries",
    "export async function drainOutbox(db: Pool) {",
    "Save changes",
    "etcdserver: failed to revoke a lease, so the request was sent again a second later",
)


@pytest.mark.parametrize("text", ["2,412 queries", "drainOutbox", "Save changes", "revoke a lease"])
def test_a_box_gives_what_it_holds(text):
    assert text_under(box_around(text, *LINES), screen(*LINES)) == text


@pytest.mark.parametrize(
    "rect", [(-8, 42, 136, 46), (128, 86, -136, -30), (0, 76, 120, 8)], ids=["rough", "backwards", "thin"]
)
def test_a_careless_box_gives_its_own_line(rect):
    assert text_under(Box(rect), screen(*LINES)) == "Save changes"


@pytest.mark.parametrize(
    ("tail", "tip", "text"),
    [
        ((300, 70), (140, 70), "Save changes"),
        ((400, 0), (260, 40), "drainOutbox"),
        ((300, 200), (250, 105), "failed to revoke a lease"),
        ((50, 70), (900, 400), ""),
    ],
)
def test_an_arrow_gives_the_thing_at_its_tip(tail, tip, text):
    assert text_under(Arrow(tail, tip), screen(*LINES)) == text


def test_much_text_is_cut_to_a_label():
    assert text_under(Box((0, 0, 900, 200)), screen(*LINES)) == "Database 2,412 queries export async function…"


def test_scripts_without_spaces_are_joined_without():
    assert join_words(["電球", "が", "useMemo", "です。"]) == "電球がuseMemoです。"
    assert join_words(["두", "단어", "and", "more"]) == "두 단어 and more"

import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from annotations.narration.shapes import Arrow, Box
from annotations.narration.takes import load_take
from optionos.errors import UserError

MARK = {"id": "m1", "screen": "a.png", "kind": "box", "rect": [1, 2, 3, 4], "start": 1, "end": 2}
TAKE = {"audio": "audio.webm", "screens": [{"file": "a.png", "at": 0}], "marks": [MARK]}


@pytest.fixture
def load(tmp_path):
    folder = tmp_path / "take"
    folder.mkdir()
    for file in (folder / "audio.webm", folder / "a.png", folder / "b.png", tmp_path / "outside.png"):
        file.touch()
    (folder / "link.png").symlink_to(tmp_path / "outside.png")

    def load(encoding="utf-8", **changes):
        (folder / "take.json").write_text(json.dumps(TAKE | changes), encoding)
        return load_take(folder)

    return load


def test_marks_come_in_order_of_time(load):
    arrow = {"id": "m2", "screen": "a.png", "kind": "arrow", "from": [0, 0], "to": [5, 5], "start": 0, "end": 1}
    take = load(marks=[MARK, arrow], title="Ignored", encoding="utf-8-sig")
    assert [mark.shape for mark in take.marks] == [Arrow((0, 0), (5, 5)), Box((1, 2, 3, 4))]


def test_screens_and_marks_may_be_missing(load):
    take = load(screens=None, marks=None)
    assert (take.screens, take.marks) == ([], [])


def test_a_picture_shown_again_is_another_screen(load):
    screens = [{"file": file, "at": at} for file, at in (("a.png", 0), ("b.png", 5), ("a.png", 9))]
    take = load(screens=screens, marks=[MARK, MARK | {"id": "m2", "start": 10, "end": 11}])
    assert [mark.screen for mark in take.marks] == ["a.png", "a.png#2"]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"screens": [{"file": "../outside.png"}]}, "outside the take's folder"),
        ({"screens": [{"file": "link.png"}]}, "outside the take's folder"),
        ({"audio": "gone.webm"}, "'gone.webm' is not a file"),
        ({"marks": [MARK | {"screen": "b.png"}]}, "not among the screens"),
        ({"marks": [MARK | {"kind": "star"}]}, "mark 1"),
        ({"marks": [MARK | {"end": 0}]}, "ends before it starts"),
        ({"marks": [MARK, MARK]}, "two marks have the id"),
        ({"encoding": "utf-16"}, "not UTF-8"),
    ],
)
def test_a_bad_take_names_its_fault(load, changes, cause):
    with pytest.raises(UserError, match=cause):
        load(**changes)


JSON = st.recursive(st.none() | st.floats() | st.integers() | st.text(), lambda inner: st.lists(inner, max_size=4))


@settings(derandomize=True, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck))
@given(key=st.sampled_from(list(MARK)), value=JSON)
def test_any_value_in_a_mark_loads_or_is_refused(load, key, value):
    try:
        [mark] = load(marks=[MARK | {key: value}]).marks
    except UserError:
        return
    assert 0 <= mark.start <= mark.end


def test_a_take_may_have_no_audio_but_not_nothing(load):
    assert load(audio=None).audio is None
    with pytest.raises(UserError, match="neither audio nor screens"):
        load(audio=None, screens=[], marks=[])


def test_a_sound_file_is_not_a_take(load, tmp_path):
    with pytest.raises(UserError, match="is not a take"):
        load_take(tmp_path / "take" / "audio.webm")

import os
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from optionos.errors import UserError
from optionos.harness.files import put_block, read_block, remove_block, with_block, without_block, write_atomic

BEGIN, END = "<!-- optionos:a:begin -->", "<!-- optionos:a:end -->"
NAME = Path("AGENTS.md")
texts = st.builds(
    lambda mark, parts: mark + "".join(parts),
    st.sampled_from(["", "\ufeff"]),
    st.lists(st.sampled_from(["ğ", "# Title", " ", "\n", "\r\n", "\x0c"]), max_size=6),
)


def test_a_write_keeps_the_mode_and_the_link(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.write_text("old")
    real.chmod(0o766)
    link.symlink_to("real")
    write_atomic(link, b"new")
    assert link.is_symlink()
    assert (real.read_text(), real.stat().st_mode & 0o777) == ("new", 0o766)
    assert sorted(os.listdir(tmp_path)) == ["link", "real"]


def test_a_new_file_gets_its_folder_and_the_mode_asked_for(tmp_path):
    write_atomic(tmp_path / "a/state", b"x", mode=0o600)
    assert (tmp_path / "a/state").stat().st_mode & 0o777 == 0o600


def test_a_failed_write_names_the_file_and_leaves_no_draft(tmp_path):
    (tmp_path / "folder").mkdir()
    with pytest.raises(IsADirectoryError, match=r"folder'$"):
        write_atomic(tmp_path / "folder", b"new")
    assert os.listdir(tmp_path) == ["folder"]


@settings(derandomize=True, max_examples=300, database=None, deadline=None)
@given(st.none() | texts, st.permutations("ab"))
def test_removing_blocks_in_any_order_gives_back_the_same_text(original, order):
    text = original
    for name, content in [("a", "one"), ("b", "two\n\nlines"), ("a", "changed")]:
        text = with_block(text, name, content, NAME)
    assert "changed" in text
    assert "one" not in text
    for name in order:
        text = without_block(text, name, NAME)
    assert text == original


def test_a_block_follows_the_files_line_ends_and_spares_what_surrounds_it(tmp_path):
    file = tmp_path / NAME
    file.write_bytes(f"\ufeffabove \r\n{BEGIN}\r\nold\r\n{END}\r\nbelow".encode())
    assert put_block(file, "a", "x\ny")
    assert file.read_bytes() == f"\ufeffabove \r\n{BEGIN}\r\nx\r\ny\r\n{END}\r\nbelow".encode()
    assert read_block(file, "a") == "x\ny"
    assert not put_block(file, "a", "x\ny")


def test_markers_shown_in_a_code_fence_are_not_a_block():
    example = f"\ufeff```\r\n{BEGIN}\r\nan example\r\n{END}\r\n```\r\n"
    text = with_block(with_block(example, "a", "x", NAME), "a", "y", NAME)
    assert text == f"{example}\r\n{BEGIN}\r\ny\r\n{END}\r\n"
    assert without_block(text, "a", NAME) == example


def test_removal_does_not_join_the_paragraphs_around_a_block():
    assert without_block(f"above\n\n{BEGIN}\nx\n{END}\nbelow\n", "a", NAME) == "above\n\nbelow\n"


def test_a_file_made_for_the_block_goes_with_it(tmp_path):
    put_block(tmp_path / NAME, "a", "x")
    assert remove_block(tmp_path / NAME, "a")
    assert os.listdir(tmp_path) == []
    assert not remove_block(tmp_path / NAME, "a")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (f"{BEGIN}\nmy own text\n".encode(), "AGENTS.md:1: expected one line"),
        (f"{END}\n{BEGIN}\n".encode(), "AGENTS.md:2: expected one line"),
        (f"{BEGIN}\n{END}\nmine\n{BEGIN}\n{END}\n".encode(), "AGENTS.md:5: expected one line"),
        ("text".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_file_that_cannot_be_edited_safely_is_left_alone(tmp_path, content, cause):
    (tmp_path / NAME).write_bytes(content)
    with pytest.raises(UserError, match=cause):
        put_block(tmp_path / NAME, "a", "x")
    assert (tmp_path / NAME).read_bytes() == content

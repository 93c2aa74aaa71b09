import argparse

import pytest

from optionos.errors import UserError
from optionos.harness.repository import add_root_argument, find_root, root_of


def parse(*argv):
    parser = argparse.ArgumentParser()
    add_root_argument(parser)
    return parser.parse_args(argv)


def test_root_defaults_to_the_enclosing_repository(tmp_path, monkeypatch):
    (tmp_path / ".git").mkdir()
    (tmp_path / "a/b").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "a/b")
    assert root_of(parse()) == tmp_path


def test_a_linked_work_tree_is_its_own_root(tmp_path):
    (tmp_path / ".git").mkdir()
    (tmp_path / "tree/src").mkdir(parents=True)
    (tmp_path / "tree/.git").write_text("gitdir: elsewhere")
    assert find_root(tmp_path / "tree/src") == tmp_path / "tree"


def test_a_project_without_git_is_found_by_its_context_folder(tmp_path):
    (tmp_path / ".context/rules").mkdir(parents=True)
    assert find_root(tmp_path / ".context/rules") == tmp_path


def test_a_given_root_is_taken_as_it_is(tmp_path):
    (tmp_path / ".git").mkdir()
    (tmp_path / "inner").mkdir()
    assert root_of(parse("--root", str(tmp_path / "inner"))) == tmp_path / "inner"


def test_a_missing_root_is_refused(tmp_path):
    with pytest.raises(UserError, match="nowhere is not a folder"):
        root_of(parse("--root", str(tmp_path / "nowhere")))

import json
import os
import subprocess
import sys

import pytest

from optionos.cli import main
from tests.optionos.harness.transcripts.builders import ClaudeLog


@pytest.fixture
def path(tmp_path):
    log = ClaudeLog().user("önce 🙂").shell("cat a", "the content").edit("/repo/a.py").agent("Done.")
    return str(log.write(tmp_path / "session.jsonl"))


@pytest.fixture
def cap(capsys):
    def run(*arguments):
        assert main(["cap", *arguments]) == 0
        return capsys.readouterr().out

    return run


def test_the_same_transcript_gives_the_same_bytes_anywhere(cap, path, tmp_path):
    expected = cap(path).encode()
    os.rename(path, tmp_path / "moved")
    env = {**os.environ, "LC_ALL": "C", "PYTHONIOENCODING": "ascii", "PYTHONHASHSEED": "7"}
    assert subprocess.check_output([sys.executable, "-m", "optionos", "cap", tmp_path / "moved"], env=env) == expected


def test_show_prints_anything_whole(cap, path):
    assert cap(path, "--show", "3") == "<<<toolresult 3>>>\n$ cat a\nthe content\n"
    assert cap(path, "--show", "1-9") == "<<<human 1>>>\nönce 🙂\n<<<agent 6>>>\nDone.\n"
    assert cap(path, "--show", "files") == "<<<files>>>\nchanged /repo/a.py\n"


def test_every_form_has_json(cap, path):
    summary = json.loads(cap(path, "--json"))
    assert summary["cap"] + "\n" == cap(path)
    assert summary["entries"][0] == {"ref": 1, "speaker": "human", "whole": True}
    assert json.loads(cap(path, "--json", "--show", "1")) == [{"ref": 1, "kind": "human", "text": "önce 🙂"}]
    assert len(json.loads(cap(path, "--json", "--explain"))) == len(cap(path, "--explain").splitlines()) - 1


@pytest.mark.parametrize(
    ("options", "cause"),
    [(["--budget", "10"], "at least 1,500"), (["--show", "99"], "nothing at 99"), (["--show", "x"], "not a reference")],
)
def test_bad_options_get_one_line(capsys, path, options, cause):
    assert main(["cap", path, *options]) == 1
    out, error = capsys.readouterr()
    assert (out, error.count("\n"), cause in error) == ("", 1, True)

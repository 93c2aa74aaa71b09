import pytest

from optionos.harness.cap.build import build_cap
from tests.optionos.harness.transcripts.builders import ClaudeLog


@pytest.fixture
def stands(tmp_path):
    return lambda log: "BOOM" in build_cap(log.write(tmp_path / "session.jsonl")).text


@pytest.mark.parametrize(
    ("failed", "passed", "resolved"),
    [
        ("pytest -q", "cd /repo && uv run pytest 2>&1 | tail -5", True),
        ("pytest tests/test_a.py::test_b", "python -m pytest tests/", True),
        ("go test ./store", "go test ./...", True),
        ("git commit -m 'one'", "git commit -m 'two'", True),
        ("./build.sh", "./build.sh", True),
        ("pytest", "pytest tests/test_a.py", False),
        ("pytest tests/test_a.py", "pytest tests/test_b.py", False),
        ("pytest", "cat pytest.ini", False),
        ("npm run test", "npm run lint", False),
    ],
)
def test_a_failure_stands_until_as_much_or_more_passes(stands, failed, passed, resolved):
    assert stands(ClaudeLog().shell(failed, "BOOM", code=1).shell(passed)) is not resolved


def test_looking_around_does_not_fail_or_hide_a_failure(stands):
    log = ClaudeLog().shell("cd src && grep -r x . | head", "BOOM", code=1).tool("Read", {}, "BOOM", error=True)
    assert not stands(log)
    assert stands(log.shell("make", "BOOM", code=2).shell("rg x", code=1))


def test_resolving_the_last_failure_uncovers_the_one_before(stands):
    assert stands(ClaudeLog().shell("mypy", "BOOM", code=1).shell("pytest", code=1).shell("pytest"))


def test_a_failed_edit_is_resolved_by_an_edit_of_the_same_file(stands):
    log = ClaudeLog().tool("Edit", {"file_path": "/repo/a.py"}, "BOOM", error=True)
    assert stands(log.edit("/repo/other/a.py"))
    assert not stands(log.edit("/repo/a.py"))


@pytest.mark.parametrize(("command", "is_check"), [("pytest", True), ("gh api repos", False)])
def test_only_a_check_outlasts_the_conversation_moving_on(stands, command, is_check):
    log = ClaudeLog().shell(command, "BOOM", code=1).user("one").user("two")
    assert stands(log)
    assert stands(log.user("three")) is is_check


def test_the_last_of_very_many_failures(stands):
    log = ClaudeLog()
    for number in range(450):
        log.shell(f"pytest {number}.py", "BOOM" * (number == 449), code=1)
    assert stands(log)
    assert not stands(log.shell("pytest"))

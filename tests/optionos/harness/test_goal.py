import pytest

from optionos.errors import UserError
from optionos.harness import goal as goals
from optionos.harness import motor
from optionos.harness.agents import Agent
from optionos.harness.hooks import HOW_TO_RESUME
from tests.optionos.harness.project import Project, write


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def set_back(project, seconds):
    with Agent(project.root, "one").editing() as state:
        state["goal"]["started"] -= seconds
        state["goal"]["since"] -= seconds


def stop(project, client="codex", **fields):
    return project.hook(client, "Stop", **fields)


def test_an_active_goal_restarts_its_own_agent_and_shows_its_time(project):
    project.run("goal", "set", "Ship", "it")
    set_back(project, 12 * 3600 + 15 * 60)
    assert project.run("goal", "show") == "Pursuing goal (12h 15m)\nShip it\n"
    reply = stop(project)
    assert (reply["decision"], reply["systemMessage"]) == ("block", "Pursuing goal (12h 15m)")
    assert reply["reason"].startswith("Pursuing goal (12h 15m)\nShip it")
    assert project.hook("codex", "Stop", "other") == project.hook("claude", "SubagentStop", agent_id="child") == {}


@pytest.mark.parametrize(("verb", "shown"), [("done", "Goal done"), ("block", "Reason: No access")])
def test_a_goal_that_has_ended_restarts_nothing_until_resumed(project, verb, shown):
    project.run("goal", "set", "Ship it")
    assert shown in project.run("goal", verb, "No access")
    assert stop(project) == {}
    project.run("goal", "resume")
    assert "decision" in stop(project)


def test_the_time_allowance_ends_it_and_the_human_is_told(project):
    project.run("goal", "set", "Ship it", "--time", "1h30m")
    set_back(project, 85 * 60)
    assert "decision" in stop(project)
    set_back(project, 5 * 60)
    assert stop(project) == {"systemMessage": f"Goal stopped: its time is spent (1h 30m){HOW_TO_RESUME}"}
    assert project.json("goal", "show")["goal"]["status"] == "out-of-time"


@pytest.mark.parametrize("git", [True, False])
def test_every_write_and_commit_changes_the_files_digest(tmp_path, git):
    project = Project(tmp_path, git)
    digests = [motor.files_digest(project.root)]
    for content in ("a", "ab"):
        write(project.root / "new folder/a file", content)
        digests.append(motor.files_digest(project.root))
    for _ in range(2 * git):
        project.git("add", "-A")
        project.git("commit", "--allow-empty", "-m", "Work")
        digests.append(motor.files_digest(project.root))
    assert len(set(digests)) == len(digests)
    project.run("step", "set", "State is no progress")
    assert motor.files_digest(project.root) == digests[-1]


def restarts(stops, waiting=False):
    """How often the agent is started again, over stops given as its tool calls, its edits and the files' digest."""
    state = {"goal": goals.new_goal("Ship it", 3600, 100)}
    turns = (
        motor.turn(state, motor.Activity(calls, edits), files, waiting)
        for calls, edits, files in stops
        if goals.pursued(state)
    )
    return sum(map(bool, turns)), state["goal"]["status"]


@pytest.mark.parametrize(
    ("stops", "outcome"),
    [
        pytest.param([(0, 0, 0)] * 9, (3, "stalled"), id="nothing happens"),
        pytest.param([(n, 0, 0) for n in range(9)], (3, "stalled"), id="it only looks"),
        pytest.param([(0, 0, n) for n in range(9)], (3, "stalled"), id="only other agents write"),
        pytest.param([(n, 0, n) for n in range(9)], (9, "active"), id="it writes through the shell"),
        pytest.param([(n, n, 0) for n in range(9)], (9, "active"), id="it edits ignored files"),
        pytest.param([(None, 0, n) for n in range(9)], (9, "active"), id="there is no transcript"),
        pytest.param([(n, n // 3, 0) for n in range(9)], (9, "active"), id="it pauses, but never thrice in a row"),
    ],
)
def test_it_stalls_only_when_several_continuations_change_nothing(stops, outcome):
    assert restarts(stops) == outcome


def test_waiting_for_background_work_is_no_stall():
    assert restarts([(0, 0, 0)] * 9, waiting=True) == (1, "active")


@pytest.mark.parametrize(("text", "seconds"), [("12h", 43200), ("1H 30m", 5400), ("0.5d", 43200), ("45s", 45)])
def test_lengths_of_time(text, seconds):
    assert goals.parse_time(text) == seconds


@pytest.mark.parametrize("text", ["", "12", "0h", "-1h", "1 hour", "h"])
def test_an_unclear_length_of_time_is_refused(text):
    with pytest.raises(UserError, match="like 12h"):
        goals.parse_time(text)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["done"], "no goal"), (["set", " "], "empty"), (["set", "x", "--turns", "0"], "1 or more")],
)
def test_bad_input_is_refused(project, arguments, cause):
    assert cause in project.error("goal", *arguments)

import pytest

from optionos.harness.cap import OPENING
from optionos.harness.cap.build import build_cap
from optionos.harness.transcripts.events import Step
from optionos.harness.transcripts.state import State, read_state
from tests.optionos.harness.transcripts.builders import REFUSAL, ClaudeLog, CodexLog


@pytest.fixture
def state(tmp_path):
    def of(log):
        path = log.write(tmp_path / "session.jsonl")
        assert build_cap(path).state == read_state(path)
        return read_state(path)

    return of


def test_no_file_is_no_state(tmp_path):
    assert read_state(tmp_path / "absent") == State()


@pytest.mark.parametrize("make", [ClaudeLog, CodexLog, lambda: CodexLog(2)])
def test_only_a_hook_after_the_last_compaction_delivers_the_cap(state, make):
    log = make().user("go")
    assert not state(log).awaits_cap
    log.hook_context(OPENING).compact(OPENING).user(OPENING).agent(OPENING).shell("cat", OPENING).hook_context("other")
    assert state(log).awaits_cap
    assert not state(log.hook_context(f"[1/2]\n{OPENING}")).awaits_cap
    assert (state(log.compact()).awaits_cap, state(log).compactions) == (True, 2)


def test_a_cap_on_an_abandoned_branch_was_not_delivered(state):
    log = ClaudeLog().user("go").compact()
    fork = log.leaf
    log.user("wrong").hook_context(OPENING).leaf = fork
    assert state(log.user("right")).awaits_cap


def test_claude_codes_plan_and_goal(state):
    log = ClaudeLog().tool("TodoWrite", {"todos": [{"content": "old", "status": "in_progress"}]})
    assert state(log).plan.steps == (Step("old", "in_progress"),)
    for id in "123":
        log.tool("TaskCreate", {"subject": f"task {id}"}, toolUseResult={"task": {"id": id}})
    log.tool("TaskUpdate", {"taskId": "1", "status": "completed"}).tool(
        "TaskUpdate", {"taskId": "2", "status": "deleted"}
    )
    assert state(log).plan.steps == (Step("task 1", "completed"), Step("task 3"))
    assert state(log.attachment("goal_status", condition="green", met=False, sentinel=True)).goal.status == "active"
    assert state(log.attachment("goal_status", condition="green", met=True)).goal.status == "complete"
    assert state(log.attachment("goal_status", condition="green", met=True, sentinel=True)).goal.status == "cleared"


def test_codexs_plan_and_goal(state):
    log = CodexLog().tool("update_plan", {"plan": [{"step": "a", "status": "completed"}]})
    found = state(log.event("thread_goal_updated", goal={"objective": "green", "status": "paused"}))
    assert (found.plan.steps, found.goal.objective, found.goal.status) == ((Step("a", "completed"),), "green", "paused")


def test_an_interruption_stands_until_someone_speaks(state):
    claude = (
        ClaudeLog().user("go").tool("Bash", {}, REFUSAL, error=True).user("[Request interrupted by user for tool use]")
    )
    for log in (claude, CodexLog().user("go").event("turn_aborted", reason="interrupted")):
        assert state(log).interrupted
        assert not state(log.user("carry on")).interrupted
    assert not state(CodexLog().user("go").event("turn_aborted", reason="replaced")).interrupted

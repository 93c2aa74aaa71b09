"""What the real clients send to their model after a compaction."""

import re

import pytest

from optionos.harness.cap import CLOSING, OPENING
from tests.optionos.harness.project import BACKUPS_BODY, REQUIRED_BODY, SCHEMA_BODY, STYLE_BODY, write
from tests.optionos.harness.proofs.model import SUMMARY, call, say, shell
from tests.optionos.harness.proofs.rig import delegate, only

pytestmark = pytest.mark.clients

FIRST = "The orders page times out. Keep its URL as it is."
ANSWER = "Two ways: cache the page, or fetch customers with the rows."
GOAL = "The orders page loads in under a second"
STEPPER = "[1/3]\n✓ 1 Count the queries\n▶ 2 Change the model [@schema]\n○ 3 Measure again"
EVERYTHING = (FIRST, ANSWER, GOAL, STEPPER, REQUIRED_BODY, SCHEMA_BODY, BACKUPS_BODY, STYLE_BODY)
WORK = [
    shell(f'optionos goal set "{GOAL}"'),
    shell('optionos step set "Count the queries" "Change the model [@schema]" "Measure again"'),
    shell("optionos step done"),
    shell("optionos anchor get rule:style"),
]
# Claude Code keeps the last exchange beside its summary, so the one that fills the context says nothing.
COMPACT = [shell("ls"), shell("ls", fills=True)]
FINISH = [shell("optionos goal done"), say("Finished.")]


def after_two_compactions(rig):
    rig.run(FIRST, [say(ANSWER)])
    model = rig.run("Yes, the second one.", [*WORK, *COMPACT, *COMPACT, *FINISH], resume=True)
    assert model.compactions == 2
    request = model.requests[len(WORK) + 2 * len(COMPACT)]
    assert SUMMARY in request
    return request


def missing(request, texts=EVERYTHING):
    return [text for text in texts if text not in request]


def test_everything_comes_back_once_after_two_compactions(rig):
    request = after_two_compactions(rig.install())
    assert missing(request) == []
    assert [request.count(text) for text in (OPENING, CLOSING, GOAL, STEPPER, REQUIRED_BODY)] == [1] * 5
    assert FIRST in request[request.index(OPENING) : request.index(CLOSING)]
    assert not (rig.repo / ".git/optionos/hooks.log").exists()


def test_control_without_the_harness_loses_it(rig):
    request = after_two_compactions(rig)
    kept_by_the_client = [FIRST] if rig.client == "codex" else []
    assert [text for text in (*EVERYTHING, OPENING) if text in request] == kept_by_the_client


def test_a_long_continuation_arrives_whole(rig):
    lines = [f"Rule line {n}: ölçü 測定 🙂 {'x' * 60}" for n in range(400)]
    write(rig.repo / ".context/rules/long.md", "## [#rule:long] [required] Always\n" + "\n".join(lines))
    words = [f"Wish {n}: şöyle 🙂 {'y' * 70}" for n in range(330)]
    rig.install().run("\n".join(words), [say(ANSWER)])
    request = rig.run("Go on.", [*COMPACT, say("Finished.")], resume=True).requests[-1]
    assert missing(request, [*lines, ANSWER]) == []
    assert request.count(OPENING) == request.count(CLOSING) == 1
    if rig.client == "claude":
        assert missing(request, words) == []
        numbers = [int(n) for n in re.findall(r"\[optionOS continuation, part (\d+) of", request)]
        assert sorted(numbers) == list(range(1, len(numbers) + 1))
        assert len(numbers) > 5


def test_a_compaction_at_the_moment_of_resuming_is_answered_once(rig):
    rig.install().run(FIRST, [say(ANSWER, fills=True)])
    model = rig.run("Yes, the second one.", resume=True)
    assert (model.compactions, model.requests[0].count(OPENING), model.requests[0].count(REQUIRED_BODY)) == (1, 1, 1)


def fork(rig, script):
    [original] = rig.agents()
    options = ["--fork-session", "--resume"] if rig.client == "claude" else ["fork"]
    return rig.run("Try another way.", script, options=[*options, original["agent"]])


def test_resume_and_fork_add_no_second_copy_and_a_fork_goes_its_own_way(rig):
    rig.install().run(FIRST, [say(ANSWER)])
    rig.run("Yes, the second one.", [*WORK[1:], *COMPACT, say("Paused.")], resume=True)
    assert rig.run("Continue.", resume=True).requests[0].count(OPENING) == 1

    model = fork(rig, [shell("optionos step done"), *COMPACT, say("Finished.")])
    assert model.requests[0].count(OPENING) == model.requests[-1].count(OPENING) == 1
    assert missing(model.requests[-1], [ANSWER, "Try another way.", "[2/3]", "▶ 3 Measure again"]) == []
    assert sorted(agent["done"] for agent in rig.agents()) == [1, 2]


@pytest.mark.parametrize("way", ["resume", "fork"])
def test_a_continuation_that_was_missed_arrives_on_resume_or_fork(rig, way):
    rig.install().run(FIRST, [shell('optionos step set "Count the queries"'), say(ANSWER)])
    launcher = rig.repo / ".git/optionos/bin/optionos"
    launcher.chmod(0o644)  # stands for a process that dies before its hook runs
    assert OPENING not in rig.run("Yes.", [*COMPACT, say("Paused.")], resume=True).requests[-1]
    launcher.chmod(0o755)

    model = rig.run("Continue.", resume=True) if way == "resume" else fork(rig, [])
    assert model.requests[0].count(OPENING) == 1
    assert missing(model.requests[0], [ANSWER, "▶ 1 Count the queries", REQUIRED_BODY]) == []


def test_a_subagent_gets_its_own_context_and_stepper(rig):
    task = "Audit the invoices table."
    child = [
        shell('optionos step set "List the columns" "Check each"'),
        shell("optionos step done && optionos anchor get rule:backups"),
        *COMPACT,
        shell("ls"),  # Codex's subagents can be reached only through a tool's result
        say("Audited."),
    ]
    model = rig.install().run(FIRST, [*WORK[1:2], *delegate(rig, task), *COMPACT, say("Finished.")], child)

    own = model.child_requests[4 if rig.client == "claude" else 5]
    assert own.count(OPENING) == 1
    assert task in own[own.index(OPENING) :]
    assert missing(own, ["[1/2]\n✓ 1 List the columns\n▶ 2 Check each", BACKUPS_BODY, REQUIRED_BODY]) == []
    assert missing(own, [FIRST, "Count the queries"]) == [FIRST, "Count the queries"]
    parents = model.requests[-1]
    assert "[0/3]\n▶ 1 Count the queries" in parents
    assert missing(parents, ["List the columns", BACKUPS_BODY]) == ["List the columns", BACKUPS_BODY]


def test_the_stepper_follows_the_clients_plan_tool(rig):
    texts = ["Count the queries", "Change the model [@schema]", "Measure again"]
    if rig.client == "claude":
        rig.env["CLAUDE_CODE_ENABLE_TODO_TOOLS"] = "1"
        plan = [call("TaskCreate", {"subject": text, "description": text}) for text in texts]
        plan.append(call("TaskUpdate", {"taskId": "1", "status": "completed"}))
    else:
        steps = zip(texts, ["completed", "in_progress", "pending"], strict=True)
        plan = [call("update_plan", {"plan": [{"step": text, "status": status} for text, status in steps]})]
    model = rig.install().run(FIRST, [*plan, *COMPACT, say("Finished.")])
    assert SCHEMA_BODY in model.requests[len(plan)]
    assert missing(model.requests[-1], [STEPPER, SCHEMA_BODY]) == []


@only("claude")
def test_a_compaction_on_demand(rig):
    rig.install().run(FIRST, [*WORK[1:], say(ANSWER)])
    assert rig.run("/compact", resume=True).compactions == 1
    [request] = rig.run("Continue.", resume=True).requests
    assert missing(request, [FIRST, STEPPER, REQUIRED_BODY]) == []
    assert request.count(OPENING) == 1


@only("codex-old")
def test_old_codex_is_stopped_on_purpose_so_that_the_continuation_comes_first(rig):
    rig.install().run(FIRST, [say(ANSWER)])
    stopped = rig.run("Yes, the second one.", [*WORK[1:], *COMPACT, say("Too early.")], resume=True)
    assert (stopped.compactions, len(stopped.requests)) == (1, len(WORK[1:]) + len(COMPACT))

    [request] = rig.run("continue", resume=True).requests
    assert missing(request) == [GOAL]
    assert request.count(OPENING) == 1


@only("codex-old")
def test_old_codex_with_a_goal_runs_on_and_gets_the_continuation_with_the_next_result(rig):
    model = rig.install().run(FIRST, [*WORK, *COMPACT, shell("ls"), *FINISH])
    assert missing(model.requests[len(WORK) + len(COMPACT) + 1]) == [ANSWER]
    assert rig.run("Thanks.", resume=True).requests[0].count(OPENING) == 1


def test_a_broken_hook_does_not_stop_the_agent(rig):
    rig.install().run(FIRST, [shell('optionos step set "Count the queries"'), say(ANSWER)])
    [state] = (rig.repo / ".optionos/agents").glob("*.json")
    state.write_text("{")
    model = rig.run("Yes.", [*COMPACT, say("Finished.")], resume=True)
    assert (model.status, len(model.requests)) == (0, 3)
    assert missing(model.requests[-1], [ANSWER, REQUIRED_BODY]) == []
    assert "is damaged" in (rig.repo / ".git/optionos/hooks.log").read_text()

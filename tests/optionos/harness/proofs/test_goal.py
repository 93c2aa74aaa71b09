"""The goal's motor in the real clients."""

import signal
import time

import pytest

from tests.optionos.harness.proofs.model import call, say, shell
from tests.optionos.harness.proofs.rig import delegate, only

pytestmark = pytest.mark.clients

GOAL = "The orders page loads in under a second"
SET = shell(f'optionos goal set "{GOAL}"')
STOPS_EARLY = [SET, say("That is enough for now."), shell("optionos goal done"), say("Finished.")]


def status(rig):
    return rig.agents()[0]["goal"]["status"]


def test_a_stopped_agent_is_started_again_until_the_goal_is_done(rig):
    model = rig.install().run("Make it fast.", STOPS_EARLY)
    assert len(model.requests) == 4
    restart = model.requests[2].partition("That is enough for now.")[2]
    assert "Pursuing goal (" in restart
    assert GOAL in restart
    assert status(rig) == "done"


def test_control_without_the_harness_stays_stopped(rig):
    assert len(rig.run("Make it fast.", STOPS_EARLY).requests) == 2


def test_an_agent_that_changes_nothing_is_left_alone(rig):
    assert len(rig.install().run("Make it fast.", [SET]).requests) == 1 + 1 + 3
    assert status(rig) == "stalled"


def test_an_agent_that_keeps_working_goes_on_until_its_turns_are_spent(rig):
    """Ten is more than Claude Code allows a hook while no tool is called."""
    script = [shell(f'optionos goal set "{GOAL}" --turns 10')]
    for number in range(20):
        script += [shell(f'optionos step add "Step {number}"'), say("Stopping.")]
    assert len(rig.install().run("Make it fast.", script).requests) == 1 + 2 * 11
    assert status(rig) == "out-of-turns"


def test_an_interruption_pauses_the_goal(rig):
    def press_control_c():
        rig.signal(signal.SIGINT)
        while rig.process.returncode is None:
            time.sleep(0.05)

    rig.install().run("Make it fast.", [SET, say("Never heard.", then=press_control_c)])
    assert len(rig.run("Wait. What did you change?", [say("Nothing yet.")], resume=True).requests) == 1
    assert status(rig) == "interrupted"
    again = rig.run("Go on.", [shell("optionos goal resume"), *STOPS_EARLY[1:]], resume=True)
    assert len(again.requests) == 4


def test_a_subagents_goal_drives_it_and_not_its_parent(rig):
    model = rig.install().run("Delegate.", [*delegate(rig, "Make it fast."), say("Finished.")], STOPS_EARLY)
    assert len(model.child_requests) == 4
    assert not any("Pursuing goal" in request for request in model.requests)


def test_a_goal_from_the_terminal_drives_the_next_agent(rig):
    rig.install().optionos("goal", "set", GOAL)
    model = rig.run("Start.", STOPS_EARLY[1:])
    assert GOAL in model.requests[0]
    assert len(model.requests) == 3


@only("claude")
def test_claude_codes_own_goal_comes_back_and_keeps_the_motor(rig):
    # The client writes its transcript a moment late, and the mock answers faster than any model.
    show = shell("sleep 1 && optionos goal show")
    script = [show, shell('optionos goal set "Ours"'), shell("ls", fills=True), say("Done.")]
    model = rig.install().run(f"/goal {GOAL}", script)
    assert f"Pursuing the client's own goal\n{GOAL}" in model.requests[1]
    assert f"# Goal set in the client\n{GOAL}" in model.requests[3]
    assert rig.agents()[0]["goal"]["turns"] == 0


@only("codex")
def test_codexs_own_goal_is_shown_and_comes_back(rig):
    script = [call("goals.create_goal", {"objective": GOAL}), shell("optionos goal show"), shell("ls", fills=True)]
    model = rig.install().run("Make it fast.", script)
    assert f"Pursuing the client's own goal\n{GOAL}" in model.requests[2]
    assert GOAL in model.requests[3]

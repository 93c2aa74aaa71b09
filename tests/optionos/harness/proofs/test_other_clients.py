"""Gemini CLI and OpenCode, as far as each allows."""

import hashlib
import html
import sys

import pytest

from optionos.harness.cap import OPENING
from tests.optionos.harness.project import REQUIRED_BODY, SCHEMA_BODY, write
from tests.optionos.harness.proofs.model import SUMMARY, call, say, shell
from tests.optionos.harness.proofs.rig import only

pytestmark = pytest.mark.clients

FIRST = "The orders page times out. Keep its URL as it is."
ANSWER = "Two ways: cache the page, or fetch customers with the rows."
GOAL = "The orders page loads in under a second"
STEPPER = "[1/2]\n✓ 1 Count the queries\n▶ 2 Change the model [@schema]"
WORK = [
    shell(f'optionos goal set "{GOAL}"'),
    shell('optionos step set "Count the queries" "Change the model [@schema]" && optionos step done'),
]
STOPS_EARLY = [say("That is enough for now."), shell("optionos goal done"), say("Finished.")]
# Gemini CLI compacts only the older seven tenths of a history, and takes repeated text for a loop.
BULK = hashlib.shake_128().hexdigest(8000)


@only("gemini")
def test_gemini_gets_the_continuation_with_the_next_tool_result_and_the_goal_drives_it(rig):
    lines = [f"Line {n} <{'x' * 60}>" for n in range(500)]  # more than one tool result holds
    write(rig.repo / ".context/rules/long.md", "## [#rule:long] [required] Always\n" + "\n".join(lines))
    rig.install().run(FIRST, [say(f"{ANSWER} {BULK}")])
    script = [*WORK, shell("ls", fills=True), shell("ls -a"), shell("ls -l"), *STOPS_EARLY]
    model = rig.run("Yes, the second one.", script, options=["--yolo"], resume=True)

    compacted, first, second = model.requests[3:6]
    assert SUMMARY in compacted
    assert FIRST not in compacted
    assert STEPPER in first.removeprefix(compacted)
    late = html.unescape(second.removeprefix(compacted))
    assert [text for text in (FIRST, ANSWER, GOAL, REQUIRED_BODY, SCHEMA_BODY, *lines) if text not in late] == []
    assert model.requests[-1].count(html.escape(OPENING)) == 1  # it escapes angle brackets
    assert len(model.requests) == len(script)


@only("opencode")
def test_opencode_gets_the_continuation_in_the_next_request(rig):
    rig.install().run(FIRST, [say(ANSWER)])
    todos = [{"content": "Count the queries", "status": "completed", "priority": "high"}]
    todos += [{"content": "Change the model [@schema]", "status": "in_progress", "priority": "high"}]
    compact = [shell("ls", fills=True)]
    script = [WORK[0], call("todowrite", {"todos": todos}), *compact, shell("ls -a"), *compact, *STOPS_EARLY[1:]]
    model = rig.run("Yes, the second one.", script, resume=True)

    assert model.compactions == 2
    request = model.requests[5]
    assert request.count(OPENING) == 1
    assert [text for text in (GOAL, STEPPER, REQUIRED_BODY, SCHEMA_BODY) if text not in request] == []
    assert FIRST in request[request.index(OPENING) :]
    assert ANSWER in request[request.index(OPENING) :]


# `opencode run` ends at the first stop, so this talks to its server, as its terminal interface does.
THROUGH_THE_SERVER = """
import json, subprocess, sys, time
subprocess.Popen(["opencode", "serve", "--port", "8001"], stdout=(output := open("../serve.log", "w")), stderr=output)
while "listening" not in open("../serve.log").read():
    time.sleep(0.1)
subprocess.run(["opencode", "run", "--attach", "http://127.0.0.1:8001", "Make it fast."], check=True)
listing = [sys.executable, "-m", "optionos", "goal", "show", "--all", "--json"]
while json.loads(subprocess.check_output(listing))["agents"][0]["goal"]["status"] == "active":
    time.sleep(0.2)
"""


@only("opencode")
def test_opencode_is_started_again_until_the_goal_is_done(rig):
    model = rig.install().play([sys.executable, "-c", THROUGH_THE_SERVER], [WORK[0], *STOPS_EARLY])
    assert "Pursuing goal (" in model.requests[2].partition("That is enough for now.")[2]
    assert rig.agents()[0]["goal"]["status"] == "done"

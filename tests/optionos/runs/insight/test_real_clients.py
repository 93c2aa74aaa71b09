"""The course of runs that the real clients wrote with the harness installed, against a mock model."""

import pytest

from optionos.runs.insight.compactions import compare
from optionos.runs.insight.course import read_course
from optionos.runs.insight.rules import Rules
from tests.optionos.harness.project import REQUIRED_BODY
from tests.optionos.harness.proofs.model import SUMMARY, say
from tests.optionos.harness.proofs.rig import Rig
from tests.optionos.harness.proofs.test_continuation import COMPACT, FINISH, FIRST, GOAL, WORK

pytestmark = pytest.mark.clients


@pytest.mark.parametrize(("client", "sessions"), [("claude", ".claude/projects"), ("codex", ".codex/sessions")])
def test_the_course_is_what_the_harness_did(tmp_path, client, sessions):
    Rig(tmp_path, client).install().run(FIRST, [*WORK, *COMPACT, say("Enough."), *FINISH])
    [path] = (tmp_path / "home" / sessions).rglob("*.jsonl")
    course = read_course(path)
    assert [(goal.objective, goal.status, goal.source) for goal in course.goals] == [
        (GOAL, "active", "command"),
        (GOAL, "active", "restart"),
        (GOAL, "done", "command"),
    ]
    assert [plan.done for plan in course.plans] == [0, 1]
    rules = Rules(course, [])
    assert [opening.way for opening in rules.find("migrations").openings] == ["step", "injection"]
    assert rules.find("branches").shown.body == REQUIRED_BODY
    [after], [compaction] = rules.aftermaths(), course.compactions
    assert ([opening.key for opening in after.reopened], after.missed) == (["rule:branches"], [])
    assert SUMMARY in compaction.summary.text
    assert not compaction.late
    assert (
        compare(path, compaction).cap.partition("--show REF")[2] == compaction.continuation.partition("--show REF")[2]
    )

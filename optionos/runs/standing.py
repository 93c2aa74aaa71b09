"""Where a run stands, for the board: worked out from its last entries each time it grows."""

from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from django.utils import timezone
from django.utils.text import Truncator

from optionos.harness.transcripts import events as ev
from optionos.harness.transcripts.calls import gist
from optionos.harness.transcripts.reader import Transcript
from optionos.runs.models import Entry, Run, project_of

_QUESTIONS = {"AskUserQuestion", "ExitPlanMode", "request_user_input", "ask_user", "question", "AskQuestion"}
_TURNS = (ev.Human, ev.Parent, ev.Agent, ev.ToolCall, ev.ToolResult, ev.TurnEnd, ev.Interruption)


def moment(time: str) -> datetime | None:
    with suppress(ValueError, OverflowError):
        parsed = datetime.fromisoformat(time)
        return parsed.astimezone(UTC) if parsed.tzinfo else parsed.replace(tzinfo=UTC)
    return None


def one_line(text: str, most: int = 200) -> str:
    """Short, and fit for any database."""
    return Truncator(" ".join(text[: most * 20].replace("\0", " ").split())).chars(most)


def sum_up(run: Run, transcript: Transcript) -> None:
    session = transcript.session
    run.version, run.cwd = one_line(session.version), session.cwd.replace("\0", "")
    run.project = project_of(run.cwd)
    run.broken_lines = transcript.broken_lines
    run.title = _title(run)
    run.prompts = _live(run, ev.Human, ev.Parent).count()
    run.compactions = _live(run, ev.Compaction).count()
    usages = (entry.event.input for entry in _live(run, ev.Usage).reverse()[:10])
    run.context = next(filter(None, usages), 0)
    plan = _live(run, ev.Plan).last()
    run.steps = [{"text": one_line(step.text), "status": step.status} for step in plan.event.steps] if plan else []
    run.goal = _goal(run)

    recent = list(run.entries().filter(branch=Entry.Branch.LIVE).reverse()[:60])
    times = [at for entry in recent if (at := moment(entry.event.time))]
    run.active_at = max(times, default=timezone.now())
    run.turn, run.last_words = _turn(run, [entry for entry in recent if isinstance(entry.event, _TURNS)])
    run.save(update_fields=[field.name for field in Run._meta.fields if field.name not in ("id", "trashed_at")])


def _live(run: Run, *kinds: type[ev.Event]) -> Any:
    return run.entries(*kinds).filter(branch=Entry.Branch.LIVE)


def _title(run: Run) -> str:
    """The first thing that was asked. A bare command or a word or two says little, so the next may do better."""
    asked = [entry.event.text for entry in _live(run, ev.Parent if run.subagent else ev.Human)[:5]]
    asked = asked or [entry.event.text for entry in _live(run, ev.Agent)[:1]]
    lines = [one_line(text, 140) for text in asked if text.strip()]
    return next((line for line in lines if line.count(" ") > 1), lines[0] if lines else "")


def _goal(run: Run) -> dict[str, Any] | None:
    goals = [entry.event for entry in _live(run, ev.Goal).reverse()[:500]]
    if not goals or goals[0].status == "cleared":
        return None
    last = first = goals[0]
    for goal in goals[1:]:
        if goal.objective != last.objective or goal.status == "cleared":
            break
        first = goal
    started, ended = ((moment(goal.time) or run.started_at).timestamp() for goal in (first, last))
    status = one_line(last.status)
    return {
        "text": one_line(last.objective, 400),
        "status": status,
        "started": started,
        "ended": None if status == "active" else ended,
    }


def _turn(run: Run, newest_first: list[Entry]) -> tuple[str, str]:
    """Whose turn it is, and the last thing that was said or done."""
    if not newest_first:
        return Run.Turn.WORKING, ""
    last = newest_first[0].event
    said = next((one_line(entry.event.text) for entry in newest_first if entry.kind == "agent"), "")
    if isinstance(last, ev.TurnEnd):
        return (Run.Turn.FAILED, one_line(last.error)) if last.error else (Run.Turn.ENDED, said)
    if isinstance(last, ev.Interruption) or (isinstance(last, ev.ToolResult) and last.status == "refused"):
        return Run.Turn.ENDED, said
    if isinstance(last, ev.Agent):
        if last.form != "text":
            return Run.Turn.ASKING, said
        return Run.Turn.WORKING if run.client == "codex" else Run.Turn.SPOKE, said  # Codex marks each turn's end
    if isinstance(last, ev.ToolCall):
        if last.name in _QUESTIONS:
            return Run.Turn.ASKING, said
        return Run.Turn.CALLING, one_line(f"{last.name} {run.relative(gist(newest_first[0].whole(run)))}")
    return Run.Turn.WORKING, said

"""Where a run stands, for the board: worked out from its last entries each time it grows."""

import re

from django.utils import timezone

from optionos.harness.transcripts import events as ev
from optionos.harness.transcripts.calls import gist
from optionos.harness.transcripts.reader import Transcript
from optionos.runs.models import Run, project_of
from optionos.runs.text import moment, one_line, without_escapes

_NOT_FROM_READING = ("id", "parent", "trashed_at", "dismissed_at")
_ENVELOPE = re.compile(r"</?teammate-message[^>]*>|^#+ |^/goal |\*\*")
_QUESTIONS = {"AskUserQuestion", "ExitPlanMode", "request_user_input", "ask_user", "question", "AskQuestion"}
_TURNS = (ev.Human, ev.Parent, ev.Agent, ev.ToolCall, ev.ToolResult, ev.TurnEnd, ev.Interruption)


def sum_up(run: Run, transcript: Transcript) -> None:
    session = transcript.session
    run.version, run.cwd = one_line(session.version), without_escapes(session.cwd)
    run.project = project_of(run.cwd)
    run.broken_lines = transcript.broken_lines
    run.title = one_line(session.title, 140) or _title(run)
    run.prompts = run.live_entries(ev.Human, ev.Parent).count()
    run.compactions = run.live_entries(ev.Compaction).count()
    usages = (entry.event.input for entry in run.live_entries(ev.Usage).reverse()[:10])
    run.context, run.context_limit, run.peak_context = (
        min(tokens, 10**12) for tokens in (next(filter(None, usages), 0), session.context_limit, run.peak_context)
    )

    times = [at for entry in run.live_entries().reverse()[:5].iterator(1) if (at := moment(entry.event.time))]
    run.active_at = max(times, default=timezone.now() if run.size else run.started_at)
    run.size = run.path.stat().st_size
    run.turn, run.last_words = _turn(run)
    run.save(update_fields=[field.name for field in Run._meta.fields if field.name not in _NOT_FROM_READING])
    if run.parent_id:  # an agent is at work for as long as one of its subagents is
        Run.objects.filter(pk=run.parent_id, active_at__lt=run.active_at).update(active_at=run.active_at)


def _title(run: Run) -> str:
    """The first thing that was asked. A bare command or a word or two says little, so the next may do better."""
    asked = run.live_entries(ev.Parent if run.subagent else ev.Human)[:5]
    texts = (
        entry.event.text[:3000] for entry in (asked if asked.exists() else run.live_entries(ev.Agent)[:1]).iterator(1)
    )
    lines = [one_line(_ENVELOPE.sub("", text), 140) for text in texts if text.strip()]
    return next((line for line in lines if line.count(" ") > 1), lines[0] if lines else "")


def _turn(run: Run) -> tuple[str, str]:
    """Whose turn it is, and the last thing that was said or done."""
    if not (entry := run.live_entries(*_TURNS).last()):
        return Run.Turn.WORKING, ""
    last, spoken = entry.event, run.live_entries(ev.Agent).last()
    said = one_line(spoken.event.text[:3000].replace("**", "")) if spoken else ""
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
        return Run.Turn.CALLING, one_line(f"{last.name} {run.relative(gist(entry.whole(run)))}")
    return Run.Turn.WORKING, said

"""Template filters for the figures and states of runs."""

from datetime import timedelta
from typing import NamedTuple

from django import template
from django.utils import timezone

from optionos.harness.goal import format_time
from optionos.runs.models import Run

register = template.Library()
register.filter("duration", format_time)

RECENT = timedelta(hours=24)  # after this, an agent that waits has been left
SILENT = timedelta(minutes=10)
PAUSE = timedelta(seconds=20)


class State(NamedTuple):
    key: str
    label: str


@register.filter
def state(run: Run) -> State:
    """No client records a permission prompt, so a call with no result for long may be one, or a slow command."""
    quiet = timezone.now() - run.active_at
    if quiet > RECENT:
        return State("idle", "Idle")
    if run.turn == Run.Turn.FAILED:
        return State("waiting", "Stopped by an error")
    if run.turn == Run.Turn.ASKING:
        return State("waiting", "Asks you")
    if run.turn == Run.Turn.ENDED or (run.turn == Run.Turn.SPOKE and quiet > PAUSE):
        return State("idle", "Done") if run.subagent else State("waiting", "Waits for you")
    if run.turn == Run.Turn.CALLING and quiet > 6 * PAUSE:
        return State("silent", "May need approval")
    return State("silent", "Silent") if quiet > SILENT else State("working", "Working")


@register.filter
def tokens(count: int) -> str:
    return f"{count / 1e6:.2f}M" if count >= 1e6 else f"{count / 1e3:.0f}k" if count >= 1e3 else str(count)

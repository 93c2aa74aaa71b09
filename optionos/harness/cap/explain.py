"""Looks behind a cap: why each event was kept or dropped, and the whole text of what was cut."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from optionos.errors import UserError
from optionos.harness.cap.build import Cap, build_cap, open_until
from optionos.harness.cap.failures import report
from optionos.harness.transcripts import events as ev
from optionos.harness.transcripts.reader import Transcript
from optionos.harness.transcripts.reading import open_transcript

_SPEAKERS = {ev.Human: "human", ev.Parent: "parent", ev.Agent: "agent", ev.ToolResult: "tool", ev.TurnEnd: "client"}
_DROPPED = {
    ev.Agent: "narration, or an answer that no human message followed",
    ev.Thinking: "the agent's own reasoning",
    ev.ToolCall: "a tool call",
    ev.ToolResult: "tool output, which can be had again",
    ev.Injected: "injected by the client or a hook",
    ev.Plan: "the stepper carries the plan",
    ev.Goal: "the goal is given back apart",
    ev.Unknown: "a record that holds no conversation",
}
_KEPT = {"human": "the human's words", "parent": "the parent agent's instructions"}


class Verdict(Struct):
    ref: int
    kind: str
    outcome: str  # "kept", "cut" or "dropped"
    reason: str
    excerpt: str


class Shown(Struct):
    ref: int
    kind: str
    text: str


def explain(path: Path, cap: Cap) -> Iterator[Verdict]:
    return (verdict for _, verdict in explained_events(path, cap))


def explained_events(path: Path, cap: Cap) -> Iterator[tuple[ev.Event, Verdict]]:
    assert cap.transcript
    placed = {(item.passage.line, item.passage.speaker): item for item in cap.placed}
    squeezed_out = set(cap.squeezed_out)
    for event in open_until(path, cap.until, everything=True).events():
        speaker = _SPEAKERS.get(type(event), "")
        if item := placed.get((event.line, speaker)):
            reason = item.passage.reason or _KEPT.get(speaker) or item.passage.note
            is_cut = item.passage.is_cut(item.limit)
            outcome, reason = ("cut", f"{reason}, less its middle") if is_cut else ("kept", reason)
        elif speaker and event.line in squeezed_out:
            outcome, reason = "cut", "no room in the budget"
        elif isinstance(event, ev.FileChange | ev.Child) and _is_listed(event, cap.transcript):
            name = event.path if isinstance(event, ev.FileChange) else event.id
            outcome, reason = ("kept", "listed at the end") if name in cap.text else ("cut", "no room in the budget")
        else:
            outcome, reason = "dropped", _why_dropped(event, cap.transcript)
        yield event, Verdict(event.line, _kind(event), outcome, reason, " ".join(_text(event)[:200].split())[:60])


def show(path: Path, ref: str) -> Iterator[Shown]:
    """Everything on one line; the live conversation in a range of lines; or the list of files or of sessions."""
    if ref in ("files", "sessions"):
        yield Shown(0, ref, "".join(build_cap(path, sys.maxsize).listings[ref]))
        return
    span = re.fullmatch(r"(\d{1,15})(?:-(\d{1,15}))?", ref.strip())
    if not span:
        raise UserError(
            f"{ref!r} is not a reference. Give a number from the cap, a range such as 12-90, files or sessions."
        )
    first, last = int(span[1]), int(span[2] or span[1])
    events = _in_range(path, first, last) if span[2] else _on_line(path, first)
    found = False
    for event in events:
        found = True
        yield Shown(event.line, _kind(event), _text(event))
    if not found:
        raise UserError(f"{path} has nothing at {ref}. List its references with --explain.")


def _on_line(path: Path, line: int) -> Iterator[ev.Event]:
    for event in open_transcript(path).events():
        if event.line > line:
            return
        if event.line == line and not isinstance(event, ev.Usage):
            yield event


def _in_range(path: Path, first: int, last: int) -> Iterator[ev.Event]:
    whole = open_transcript(path, everything=False)
    for _ in whole.events():
        pass
    for event in open_transcript(path, everything=False).events():
        if event.line > last:
            return
        said = isinstance(event, ev.Human | ev.Parent | ev.Agent) or _is_failure(event)
        if said and event.line >= first and whole.is_live(event.line):
            yield event


def _is_failure(event: ev.Event) -> bool:
    return (
        event.status == "failed"
        if isinstance(event, ev.ToolResult)
        else isinstance(event, ev.TurnEnd) and bool(event.error)
    )


def _is_listed(event: ev.Event, transcript: Transcript) -> bool:
    return isinstance(event, ev.FileChange) or transcript.is_live(event.line)


def _why_dropped(event: ev.Event, transcript: Transcript) -> str:
    if event.line in transcript.withdrawn:
        return "queued, then taken back or delivered further on"
    if not transcript.is_live(event.line):
        return "on an abandoned branch"
    if isinstance(event, ev.Injected) and event.source == "summary":
        return "an earlier summary"
    if _is_failure(event):
        return "a failure that was resolved, harmless or not the last"
    return _DROPPED.get(type(event), "bookkeeping")


def _kind(event: ev.Event) -> str:
    return type(event).__name__.lower()


def _text(event: ev.Event) -> str:
    match event:
        case ev.ToolResult():
            return "".join(report(event))
        case ev.ToolCall():
            return f"{event.name} {event.command or ev.plain_text(event.input)}"
        case ev.FileChange():
            return f"{event.action} {event.path}"
        case ev.Plan():
            return "\n".join(f"{step.status}: {step.text}" for step in event.steps)
        case ev.Goal():
            return f"{event.status}: {event.objective}"
        case ev.Child():
            return f"{event.id} {event.label}"
        case ev.TurnEnd():
            return event.error
        case ev.Unknown():
            return f"{event.type} {bytes(event.record).decode(errors='replace')}"
    return getattr(event, "text", "")

"""One compaction: what the client's summary kept beside what the cap keeps, and why."""

import re
from collections import deque
from collections.abc import Iterator
from itertools import islice, tee
from pathlib import Path, PureWindowsPath

from msgspec import Struct

from optionos.harness.cap.build import Cap, build_cap
from optionos.harness.cap.explain import Verdict, explained_events
from optionos.harness.transcripts import events as ev
from optionos.runs.insight.course import with_refs
from optionos.runs.insight.items import Compaction
from optionos.runs.text import one_line

SAMPLE = 20
PAGE = 200
MOST_MESSAGES = 200
_QUOTE = 40  # characters: fewer than this can agree by chance
_TITLES = {"toolcall": "Tool call", "toolresult": "Tool result", "filechange": "Edit", "turnend": "End of turn"}
_OUTCOMES = ("kept", "cut", "dropped")


class Judged(Struct, gc=False):
    ref: str
    kind: str
    excerpt: str

    @property
    def title(self) -> str:
        return _TITLES.get(self.kind, self.kind.capitalize())


class Reason(Struct):
    outcome: str
    words: str
    count: int
    latest: list[Judged]


class Message(Struct, gc=False):
    ref: str
    excerpt: str
    in_summary: str  # "whole", "part" or ""
    in_cap: str


class Kept(Struct):
    """How many of something there were before a compaction, and how many each side holds."""

    total: int = 0
    in_summary: int = 0
    in_cap: int = 0


class Comparison(Struct):
    cap: str
    messages: list[Message]  # the latest
    said: Kept
    files: Kept
    reasons: list[Reason]


def compare(path: Path, compaction: Compaction) -> Comparison:
    cap = _cap_at(path, compaction)
    assert cap.transcript
    summary = _plain(compaction.summary.text) if compaction.summary else ""
    whole = {
        item.passage.line: not item.passage.is_cut(item.limit) for item in cap.placed if _is_said(item.passage.speaker)
    }
    messages: deque[Message] = deque(maxlen=MOST_MESSAGES)
    said, files = Kept(), {}
    reasons: dict[tuple[str, str], Reason] = {}
    for ref, event, verdict in _verdicts(path, cap):
        if not (reason := reasons.get((verdict.outcome, verdict.reason))):
            reason = reasons[verdict.outcome, verdict.reason] = Reason(verdict.outcome, verdict.reason, 0, [])
        reason.count += 1
        reason.latest.append(Judged(ref, verdict.kind, one_line(verdict.excerpt)))
        del reason.latest[:-SAMPLE]
        if isinstance(event, ev.FileChange):
            files[event.path] = verdict.outcome == "kept"
        elif isinstance(event, ev.Human | ev.Parent) and cap.transcript.is_live(event.line):
            in_cap = {True: "whole", False: "part", None: ""}[whole.get(event.line)]
            messages.append(message := Message(ref, one_line(event.text), quoted(event.text, summary), in_cap))
            said.total += 1
            said.in_summary += message.in_summary == "whole"
            said.in_cap += in_cap == "whole"
    names = set(re.findall(r"[\w.@+-]*\w", summary))
    named = sum(PureWindowsPath(file).name.casefold() in names for file in files)
    ordered = sorted(reasons.values(), key=lambda reason: (_OUTCOMES.index(reason.outcome), -reason.count))
    return Comparison(cap.text, list(messages), said, Kept(len(files), named, sum(files.values())), ordered)


def judged_page(path: Path, compaction: Compaction, reason: Reason, number: int) -> list[Judged]:
    alike = (
        Judged(ref, verdict.kind, one_line(verdict.excerpt))
        for ref, _, verdict in _verdicts(path, _cap_at(path, compaction))
        if (verdict.outcome, verdict.reason) == (reason.outcome, reason.words)
    )
    return list(islice(alike, (number - 1) * PAGE, number * PAGE))


def quoted(message: str, summary: str) -> str:
    """Whether a summary holds a message word for word. A short one such as "yes" has to stand in quotation marks."""
    words = _plain(message[: 2 * len(summary) + _QUOTE])
    if not words:
        return ""
    if len(words) < _QUOTE // 2:
        return "whole" if f'"{words}"' in summary else ""
    if words in summary and len(message) <= 2 * len(summary) + _QUOTE:
        return "whole"
    starts = range(0, min(len(words), 10 * _QUOTE) - _QUOTE + 1, _QUOTE)
    return "part" if any(words[start : start + _QUOTE] in summary for start in starts) else ""


def _plain(text: str) -> str:
    return " ".join(text.casefold().replace("“", '"').replace("”", '"').replace("’", "'").split())


def _is_said(speaker: str) -> bool:
    return speaker in ("human", "parent")


def _cap_at(path: Path, compaction: Compaction) -> Cap:
    return build_cap(path, program=None, until=compaction.line)


def _verdicts(path: Path, cap: Cap) -> Iterator[tuple[str, ev.Event, Verdict]]:
    """Less the records that the viewer has no place for, and that hold no conversation."""
    for_refs, explained = tee(explained_events(path, cap))
    for (ref, event), (_, verdict) in zip(with_refs(event for event, _ in for_refs), explained, strict=True):
        if not isinstance(event, ev.Usage | ev.Unknown):
            yield ref, event, verdict

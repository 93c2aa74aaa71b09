"""Entries as the templates show them."""

import re
from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple

import msgspec
from django.utils.html import escape
from django.utils.safestring import SafeString

from optionos.harness.cap.failures import report
from optionos.harness.transcripts import events as ev
from optionos.harness.transcripts.calls import gist
from optionos.harness.transcripts.diffs import Diff, diffs_of, reported_diff
from optionos.harness.transcripts.images import images_in
from optionos.harness.transcripts.lines import decode_or
from optionos.harness.transcripts.tools import ANY_JSON
from optionos.runs import markup
from optionos.runs.insight.links import link_keys
from optionos.runs.models import Entry, Run
from optionos.runs.text import moment, one_line, without_escapes

LONGEST_SHOWN = 20_000  # characters. The rest is a click away
MOST_DIFF_LINES = 2_000
FOLD_FROM = 4  # calls in a row
_FOLDED = ("toolcall", "toolresult", "filechange", "thinking", "injected")
_SCRIPTED = re.compile(r'\bcmd"?: ?"((?:[^"\\]|\\.)*)"')  # the commands in a script of Codex's
_VIAS = {
    "mid-turn": "while the agent worked",
    "answer": "answering",
    "refusal": "refusing a tool call",
    "shell": "in the shell",
}
_INJECTIONS = {"summary": "The client’s summary", "hook": "From a hook", "client": "From the client"}


class Part(NamedTuple):
    label: str
    html: SafeString
    form: str = "code"  # or "diff", "prose"
    is_cut: bool = False


@dataclass
class Shown:
    run: Run
    entry: Entry
    result: Entry | None = None
    bookmarked: bool = False
    is_target: bool = False

    @cached_property
    def event(self) -> Any:
        return self.entry.whole(self.run) if self.entry.kind == "toolcall" else self.entry.event

    @property
    def ref(self) -> str:
        return self.entry.ref

    @property
    def time(self) -> datetime | None:
        return moment(self.entry.event.time)

    @property
    def is_folded(self) -> bool:
        return self.entry.kind in _FOLDED

    @property
    def speaker(self) -> str:
        return {"human": "You", "parent": "Parent agent"}.get(self.entry.kind, self.run.client_name)

    @property
    def manner(self) -> str:
        if self.entry.branch == Entry.Branch.WITHDRAWN:
            return "queued, then taken back or delivered further on"
        return _VIAS.get(getattr(self.event, "via", ""), "")

    @property
    def is_cut(self) -> bool:
        return len(self.event.text) > LONGEST_SHOWN

    @property
    def is_tall(self) -> bool:
        return self.entry.kind != "agent" and (len(self.event.text) > 1500 or self.event.text.count("\n") > 16)

    @property
    def said(self) -> SafeString:
        """A person's words stay as typed, since Markdown would mangle what they paste."""
        text = self.event.text[:LONGEST_SHOWN]
        is_plain = self.entry.kind in ("human", "injected")
        return link_keys(escape(without_escapes(text)) if is_plain else markup.markdown(text), self.run.pk)

    @property
    def name(self) -> str:
        event = self.event
        if isinstance(event, ev.Injected):
            return _INJECTIONS[event.source]
        if isinstance(event, ev.FileChange):
            return event.action.capitalize()
        if isinstance(event, ev.ToolCall):
            return "Shell" if event.name == "exec_command" else one_line(event.name.split("__")[-1], 30)
        return "Thinking" if isinstance(event, ev.Thinking) else "Result"

    @property
    def gist(self) -> str:
        event = self.event
        if not isinstance(event, ev.ToolCall | ev.FileChange):
            return one_line(event.text[:4000].replace("**", "")) if self.entry.kind != "toolresult" else ""
        text = ", ".join(diff.path for diff in self.diffs) or self.searched[:4000]
        if isinstance(event, ev.ToolCall) and event.name == "exec":
            text = "; ".join(_SCRIPTED.findall(text)).replace('\\"', '"') or text
        return one_line(text.replace(f"{self.run.cwd}/", "") if self.run.cwd else text)

    @property
    def searched(self) -> str:
        event = self.event
        if isinstance(event, ev.ToolCall):
            return gist(msgspec.structs.replace(event, path="") if event.name == "apply_patch" else event)
        return self.run.relative(event.path) if isinstance(event, ev.FileChange) else str(event.text)

    @property
    def status(self) -> str:
        """Cursor records no results, so none is awaited."""
        result = self.entry if self.entry.kind == "toolresult" else self.result
        if result:
            return str(result.event.status)
        return "pending" if self.entry.kind == "toolcall" and self.run.client != "cursor" else ""

    @cached_property
    def diffs(self) -> list[Diff]:
        if self.entry.kind == "filechange":
            return reported_diff(self.entry.read_payload(self.run), self.event.path)
        return diffs_of(self.event) if self.entry.kind == "toolcall" and self.entry.role != "tool" else []

    @property
    def added(self) -> int:
        return sum(diff.count_of("+") for diff in self.diffs)

    @property
    def removed(self) -> int:
        return sum(diff.count_of("-") for diff in self.diffs)

    @property
    def child(self) -> Run | None:
        return Run.objects.filter(owner=self.run.owner_id, session=one_line(self.event.id), subagent=True).first()

    @property
    def steps_done(self) -> int:
        return sum(step.status == "completed" for step in self.event.steps)

    @property
    def active_step(self) -> str:
        return next((step.text for step in self.event.steps if step.status == "in_progress"), "")

    @property
    def images(self) -> range:
        if self.entry.kind == "human":
            return range(min(self.event.images, 50))
        result = self.output_entry
        payload = result.read_payload(self.run) if result else b""
        return range(min(len(images_in(payload)), 50) if b"image/" in payload else 0)

    @property
    def output_entry(self) -> Entry | None:
        return self.entry if self.entry.kind == "toolresult" else self.result

    def inputs(self) -> list[Part]:
        if self.diffs:
            return [self._diff(diff) for diff in self.diffs]
        if self.entry.kind != "toolcall":
            return []
        call = self.event
        arguments = decode_or(ANY_JSON, call.input, bytes(call.input).decode(errors="replace"))
        if call.command and call.name != "write_stdin":
            return [self._code("", call.command, "bash")]
        if not isinstance(arguments, dict):
            return [self._code("", _as_text(arguments), "javascript" if call.name == "exec" else "")]
        long = {key: value for key, value in arguments.items() if isinstance(value, str) and len(value) > 200}
        short = "\n".join(f"{key}: {_as_text(value)}" for key, value in arguments.items() if key not in long)
        prose = [
            Part(key, markup.markdown(text[:LONGEST_SHOWN]), "prose", len(text) > LONGEST_SHOWN)
            for key, text in long.items()
        ]
        return [self._code("", short)] * bool(short) + prose

    def output(self) -> Part | None:
        if not (entry := self.output_entry):
            return None
        result = entry.whole(self.run)
        (tried, text), name = report(result), result.call.name.lower()
        if result.status != "ok" and (ending := tried.rstrip().rpartition("\n")[2]).startswith("Process "):
            text = f"{ending}\n{text}"  # all that matters of Codex's envelope
        text = text.rstrip()
        if name in ("task", "agent", "webfetch", "websearch") and result.status == "ok":
            return Part("", markup.markdown(text[:LONGEST_SHOWN]), "prose", len(text) > LONGEST_SHOWN)
        if name in ("read", "read_file") and result.status == "ok" and self.entry.kind == "toolcall":
            return self._code("", text, markup.language_of(gist(self.event)))
        return self._code("", text, "diff" if text.startswith("diff --git") else "")

    def _code(self, label: str, text: str, language: str = "") -> Part:
        """The end of a long output is as telling as its start."""
        is_cut, half = len(text) > LONGEST_SHOWN, LONGEST_SHOWN // 2
        if is_cut:
            text = f"{text[:half]}\n\n[… {len(text) - 2 * half:,} characters …]\n\n{text[-half:]}"
        html = markup.code(text, "" if "anchor" in text and language == "bash" else language)
        return Part(label, link_keys(html, self.run.pk), "code", is_cut)

    def _diff(self, diff: Diff) -> Part:
        lines = [line[:LONGEST_SHOWN] for line in diff.lines[:MOST_DIFF_LINES]]
        return Part(self.run.relative(diff.path), markup.diff(Diff(diff.path, lines)), "diff", lines != diff.lines)


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else msgspec.json.format(msgspec.json.encode(value)).decode()


@dataclass
class Group:
    """Neighbours that fold away together: an abandoned branch, or many calls in a row."""

    form: str  # "abandoned", "calls", or empty for those that do not fold
    items: list[Shown]

    @property
    def has_target(self) -> bool:
        return any(item.is_target for item in self.items)

    @property
    def tally(self) -> str:
        names = Counter(item.name for item in self.items)
        return ", ".join(f"{name} ×{count}" if count > 1 else name for name, count in names.most_common(6))


def shown(run: Run, entries: list[Entry], target: Entry | None = None) -> list[Shown]:
    results = Entry.objects.in_bulk([entry.pair for entry in entries if entry.kind == "toolcall" and entry.pair])
    marked = set(run.bookmarks.values_list("place", flat=True))
    return [Shown(run, entry, results.get(entry.pair), entry.pk in marked, entry == target) for entry in entries]


def grouped(items: list[Shown], *, fold_calls: bool) -> list[Group]:
    def form_of(item: Shown) -> str:
        if item.entry.branch == Entry.Branch.ABANDONED:
            return "abandoned"
        is_routine = item.entry.role == "tool" and item.status != "pending" and not item.bookmarked
        return "calls" if fold_calls and is_routine else ""

    groups = [Group(form, list(members)) for form, members in groupby(items, form_of)]
    return [
        Group("", group.items) if group.form == "calls" and len(group.items) < FOLD_FROM else group for group in groups
    ]

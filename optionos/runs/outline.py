"""The indexes beside a run: its prompts, commits and compactions, and the files that it changed."""

import re
from collections import defaultdict
from typing import NamedTuple

from optionos.harness.transcripts import events as ev
from optionos.runs.models import Entry, Run
from optionos.runs.showing import Shown, shown
from optionos.runs.text import one_line

PAGE = 150
MOST_FILES = 300
_COMMITTED = re.compile(r"^\[[^\]\n]{1,200} ([\da-f]{7,40})\] (.*)", re.MULTILINE)


class Landmark(NamedTuple):
    item: Shown
    text: str
    commit: str = ""


class ChangedFile(NamedTuple):
    folder: str
    name: str
    action: str
    references: list[str]


def landmarks(run: Run, after: int) -> tuple[list[Landmark], bool]:
    """A page of them, and whether there are more."""
    spoken = run.live_entries(ev.Human, ev.Parent, ev.Compaction).filter(pk__gt=after)
    entries = list(spoken[: PAGE + 1])
    commits = run.live_entries().filter(role="commit", pk__gt=after)
    entries += (commits.filter(pk__lt=entries[-1].pk) if len(entries) > PAGE else commits)[: PAGE + 1]
    entries.sort(key=lambda entry: entry.pk)
    return [landmark(item) for item in shown(run, entries[:PAGE])], len(entries) > PAGE


def bookmarks(run: Run) -> list[Landmark]:
    return [
        landmark(item)
        for item in shown(run, list(Entry.objects.filter(pk__in=run.bookmarks.values("place")).order_by("pk")))
    ]


def landmark(item: Shown) -> Landmark:
    if item.entry.role == "commit" and item.result and (made := _COMMITTED.search(item.result.whole(item.run).text)):
        return Landmark(item, one_line(made[2]), made[1][:7])
    if item.is_folded:
        return Landmark(item, item.gist or item.name)
    text = getattr(item.event, "text", None)
    return Landmark(item, item.entry.kind.capitalize() if text is None else one_line(text, 140) or "An image")


def changed_files(run: Run) -> list[ChangedFile]:
    changes: dict[str, list[Entry]] = defaultdict(list)
    for entry in run.live_entries(ev.FileChange):
        changes[run.relative(entry.event.path)].append(entry)
    files = []
    for path, entries in sorted(changes.items(), key=lambda file: (file[0].startswith("/"), file[0])):
        folder, slash, name = path.replace("\\", "/").rpartition("/")
        action = entries[-1].event.action if entries[-1].event.action != "changed" else entries[0].event.action
        files.append(ChangedFile(folder + slash, name, action, [entry.ref for entry in entries]))
    return files

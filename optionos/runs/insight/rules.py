"""The rules of a run: what is known of each, when it was opened, and what a compaction lost."""

import os
from pathlib import Path

from msgspec import Struct

from optionos.harness.anchors.rulebook import bare, load
from optionos.harness.anchors.rules import fold
from optionos.harness.repository import find_root
from optionos.runs.insight.axis import Axis
from optionos.runs.insight.course import window_finder
from optionos.runs.insight.items import Course, Note, Opening, SeenRule
from optionos.runs.insight.printed import seen
from optionos.runs.insight.timeline import Mark, marks

WAYS = {"command": "Opened by the agent", "step": "Opened by a step", "injection": "Injected by the harness"}


class Known(Struct):
    """A key, with all that the run and today's repository say about it."""

    key: str
    openings: list[Opening] = []
    shown: SeenRule | None = None  # its latest wording in the run
    listed: SeenRule | None = None
    today: SeenRule | None = None

    @property
    def rule(self) -> SeenRule | None:
        """None for a key that is only referred to."""
        return self.shown or self.listed or self.today

    @property
    def references(self) -> tuple[str, ...]:
        rule = self.shown or self.today
        return rule.references if rule else ()


class Aftermath(Struct):
    """What became of the required rules after one compaction."""

    number: int
    ref: str
    when: str
    reopened: list[Opening] = []
    missed: list[str] = []
    file_read: list[str] = []  # not opened, but the agent read the file that holds it
    unsure: list[str] = []  # not opened and required today, but the run does not show that it was then
    unrecorded: list[str] = []  # not opened by the agent, in a client that does not record injections
    has_begun: bool = True  # the model has been asked since

    @property
    def is_whole(self) -> bool:
        return bool(self.reopened) and not (self.missed or self.file_read or self.unsure or self.unrecorded)

    @property
    def is_empty(self) -> bool:
        return not (self.reopened or self.missed or self.file_read or self.unsure or self.unrecorded)


class Rules:
    def __init__(self, course: Course, today: list[SeenRule]) -> None:
        self.course = course
        self.axis = Axis(course) if course.openings or course.compactions else None
        self._known: dict[str, Known] = {}
        for opening in course.openings:
            known = self._add(opening.key)
            known.openings.append(opening)
            known.shown = course.rules[opening.rule]
        for rule in course.listed:
            self._add(rule.key).listed = rule
        for rule in today:
            self._add(rule.key).today = rule
        self._by_name: dict[str, list[Known]] = {}
        for key, known in self._known.items():
            self._by_name.setdefault(key.partition(":")[2], []).append(known)
        for key in [key for known in self._known.values() for key in known.references]:
            self.find(key) or self._add(key)

    @property
    def all(self) -> list[Known]:
        return list(self._known.values())

    def find(self, name: str) -> Known | None:
        """By its key or, where only one rule has it, by the name after the colon."""
        folded = fold(bare(name))
        named = self._by_name.get(folded, []) if folded else []
        return self._known.get(folded) or (named[0] if len(named) == 1 else None)

    def targets(self, known: Known) -> list[Known]:
        found = (self.find(key) for key in known.references)
        return list({target.key: target for target in found if target and target is not known}.values())

    def opening_marks(self, known: Known, most: int) -> list[Mark]:
        notes = [Note(opening.ref, opening.time, WAYS[opening.way]) for opening in known.openings]
        return marks(self.axis, notes, most) if self.axis else []

    def aftermaths(self) -> list[Aftermath]:
        course, window_of = self.course, window_finder(self.course)
        since = self._required_since()
        only_today = [known for known in self.all if known.today and known.today.required]
        opened: dict[tuple[int, str], Opening] = {}
        for opening in course.openings:
            opened.setdefault((window_of(opening), fold(opening.key)), opening)
        read: dict[int, set[str]] = {}
        for item in course.rule_files_read:
            read.setdefault(window_of(item), set()).add(item.path.replace("\\", "/"))
        ends = [compaction.line for compaction in course.compactions[1:]] + [course.lines + 1]
        aftermaths = []
        for number, (compaction, end) in enumerate(zip(course.compactions, ends, strict=False), 1):
            assert self.axis
            after = Aftermath(number, compaction.ref, self.axis.when(compaction.line))
            after.has_begun = end <= course.lines or bool(course.windows[number].tokens.requests) or not course.requests
            required = {key for key, spans in since.items() if _holds(spans, end)}
            for key in sorted(required | {fold(known.key) for known in only_today}):
                known = self._known[key]
                file = next((rule.file for rule in (known.shown, known.today) if rule), "")
                if (number, key) in opened:
                    after.reopened.append(opened[number, key])
                elif file and any(path.endswith(file) for path in read.get(number, ())):
                    after.file_read.append(known.key)
                elif not course.records_injections:
                    after.unrecorded.append(known.key)
                else:
                    (after.missed if key in required else after.unsure).append(known.key)
            aftermaths.append(after)
        return aftermaths

    def _required_since(self) -> dict[str, list[tuple[int, bool]]]:
        """For each key, the lines at which the run showed it, and whether it was required then."""
        course = self.course
        shown = {fold(rule.key): [(course.first_listed[rule.key], rule.required)] for rule in course.listed}
        for opening in course.openings:
            shown.setdefault(fold(opening.key), []).append((opening.line, course.rules[opening.rule].required))
        return {key: sorted(lines) for key, lines in shown.items() if any(required for _, required in lines)}

    def _add(self, key: str) -> Known:
        return self._known.setdefault(fold(key), Known(key))


def rules_today(cwd: str) -> list[SeenRule]:
    """The rules of the repository that is now at the run's folder, if there is one."""
    if not os.path.isabs(cwd) or not os.path.isdir(cwd):
        return []
    rules = load(find_root(Path(cwd))).rules
    return [seen(rule, rule.file, rule.line, rule.body, [key for key, _ in rule.references]) for rule in rules]


def _holds(shown: list[tuple[int, bool]], before: int) -> bool:
    return next((required for line, required in reversed(shown) if line < before), False)

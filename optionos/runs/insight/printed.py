"""Reads back what the harness printed into a conversation: goals, steppers, previews and rules."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from optionos.harness import goal as goals
from optionos.harness.anchors.rules import Rule, RuleFile
from optionos.harness.cap import CLOSING, OPENING
from optionos.harness.cap.shell import simple_commands
from optionos.harness.clients.gemini import MORE
from optionos.harness.continuation import INTRODUCTION
from optionos.harness.transcripts.events import Step, StepStatus, ToolCall
from optionos.harness.transcripts.lines import decode_or
from optionos.harness.transcripts.reader import text_at
from optionos.harness.transcripts.tools import ANY_JSON, number_at, objects_at
from optionos.runs.insight.items import SeenRule
from optionos.runs.text import without_escapes

_STATUSES = {"Pursuing goal": goals.ACTIVE} | {words: status for status, words in goals.ENDINGS.items()}
_GOAL = re.compile(rf"({'|'.join(map(re.escape, _STATUSES))}) \((\d[\dhms ]*)\)\r?\n")
_GOAL_NOTE = re.compile(r"\n(?:Note|Reason): (.*)")
_STEPPER = re.compile(r"^\[\d+/(\d{1,6})\]((?:\n[✓▶○] \d+ .*)+)", re.MULTILINE)
_SIGNS: dict[str, StepStatus] = {"✓": "completed", "▶": "in_progress", "done": "completed", "active": "in_progress"}
_PREVIEW = re.compile(r"Coming up \(no reply needed\):((?:\n\d+\. .*)+)")
_PLACE = re.compile(r"\n([^\n]+):(\d{1,9})$", re.MULTILINE)
_AFTER_RULES = re.compile(
    r"\n\n(?:\[Page \d+ of \d+\. |# (?:Rules that could not be read|Personal rules|Project memory: ))"
    r"|\noptionos anchor: |\nProcess Group PGID: |<hook_context>|\n\[\d+/\d+\]\n[✓▶○] |\Z"
)
_LISTED = re.compile(r"^(?:- |\d+\. )?(\[#[^\s\[\]]+\].*?)(?:  \(.+:\d+\))?$", re.MULTILINE)
_PART = re.compile(r"\n?\[optionOS continuation, part (\d{1,3}) of \d+\]\n")
_RUNNERS = {"uv", "uvx", "run", "poetry", "pipx", "python", "python3", "-m", "&"}
_NOUNS = {"goal", "step", "anchor"}


class PrintedGoal(NamedTuple):
    objective: str
    status: str
    note: str
    elapsed: str


def harness_commands(call: ToolCall) -> list[list[str]]:
    """The words after `optionos` in each command of a call that is about this agent's goal, steps or rules."""
    found = []
    for words in simple_commands(call.command) if "optionos" in call.command else ():
        words = [word[1:-1] if word[0] == word[-1] and word[0] in "'\"" else word for word in words]
        while words and words[0].rpartition("/")[2] in _RUNNERS:
            del words[0]
        if len(words) > 1 and re.split(r"[/\\]", words[0])[-1].partition(".")[0] == "optionos":
            found.append(words[1:])
    return [words for words in found if words[0] in _NOUNS and (words[0] == "anchor" or "--all" not in words)]


def before_cap(text: str) -> str:
    """The cap quotes the conversation, in which anything may stand."""
    return text.partition(OPENING)[0]


def joined_parts(texts: list[str]) -> str:
    """Parts can arrive in any order, and Claude Code records several in one text with a line end between them."""
    parts = []
    for text in texts:
        lead, *rest = _PART.split(text.removesuffix(f"\n{MORE}"))
        parts += [(0, lead), *zip(map(int, rest[::2]), rest[1::2], strict=True)]
    return "".join(text for _, text in sorted(parts, key=lambda part: part[0]))


def continuation_in(joined: str) -> str:
    """Less what other hooks wrote before and after it."""
    end = joined.rfind(CLOSING)
    return joined[max(0, joined.find(INTRODUCTION)) : end + len(CLOSING) if end >= 0 else None]


def carries_continuation(text: str, part_before: str) -> bool:
    return INTRODUCTION in text or part_before.endswith(MORE) or bool(_PART.search(text))


def goals_in(text: str, expected: list[str]) -> Iterator[PrintedGoal]:
    """Nothing marks the end of a goal's words, so more than a line is taken only if that was `expected`."""
    for match in _GOAL.finditer(text):
        rest = text[match.end() : match.end() + 3 * goals.LONGEST_TEXT]
        whole = (words for words in expected if f"{rest}\n".startswith(f"{words}\n"))
        objective = max([*whole, rest.partition("\n")[0]], key=len)
        note = _GOAL_NOTE.match(rest, len(objective))
        yield PrintedGoal(objective.strip(), _STATUSES[match[1]], note[1] if note else "", match[2])
    for data in _json_in(text):
        if objective := text_at(data, "goal", "text"):
            elapsed = goals.format_time(number_at(data, "goal", "seconds"))
            if text_at(data, "goal", "motor") == "optionos":
                yield PrintedGoal(objective, text_at(data, "goal", "status"), text_at(data, "goal", "note"), elapsed)


def steppers_in(text: str) -> Iterator[tuple[Step, ...]]:
    for match in _STEPPER.finditer(text):
        rows = [row.split(" ", 2) for row in match[2][1:].split("\n")]
        if len(rows) == int(match[1]):  # else the output was cut short
            yield tuple(Step(words.rstrip(), _SIGNS.get(sign, "pending")) for sign, _, words in rows)
    for data in _json_in(text):
        if steps := objects_at(data, "steps"):
            yield tuple(Step(text_at(step, "text"), _SIGNS.get(text_at(step, "status"), "pending")) for step in steps)


def previews_in(text: str) -> Iterator[str]:
    yield from (match[1].strip() for match in _PREVIEW.finditer(text))
    for data in _json_in(text):
        if coming := objects_at(data, "coming"):
            yield "\n".join(f"{number_at(item, 'number')}. {text_at(item, 'text')}" for item in coming)


def rules_in(text: str) -> Iterator[SeenRule]:
    """Rules as `anchor get` prints them: a heading, its file and line, then its body."""
    if "## [#" in text:
        source = RuleFile(text, "", False)
        headings = [(index, source.heading(mark)) for index, mark in enumerate(source.marks) if mark["key"]]
        found = [
            (index, place)
            for index, heading in headings
            if heading and (place := _PLACE.match(source.text, heading.end))
        ]
        limits = [source.marks[index].start() for index, _ in found[1:]] + [len(source.text)]
        for (index, place), limit in zip(found, limits, strict=False):
            after = _AFTER_RULES.search(source.text, place.end(), limit)
            end = after.start() if after else limit
            references = [key for key, _ in source.references(source.marks[index].end(), end)]
            yield seen(Rule(source, index), place[1], int(place[2]), source.text[place.end() : end], references)
    for data in _json_in(text):
        yield from rules_in(text_at(data, "rules"))
        for rule in objects_at(data, "rules"):
            if "body" in rule:
                tags = [*_strings_at(rule, "labels"), *(f"@{moment}" for moment in _strings_at(rule, "moments"))]
                entry = " ".join([f"[#{text_at(rule, 'key')}]", *(f"[{tag}]" for tag in tags), text_at(rule, "when")])
                place_line = f"{text_at(rule, 'file')}:{number_at(rule, 'line')}"
                yield from rules_in(f"## {entry}\n{place_line}\n\n{text_at(rule, 'body')}")


def listed_in(text: str) -> Iterator[SeenRule]:
    """The entries of a routing projection, or of `anchor list` or `anchor route`."""
    source = RuleFile("\n".join(f"## {entry}" for entry in _LISTED.findall(text)), "", False)
    return (seen(Rule(source, index), "", 0, "", []) for index, mark in enumerate(source.marks) if mark["key"])


def seen(rule: Rule, file: str, line: int, body: str, references: list[str]) -> SeenRule:
    labels, moments, keys = tuple(rule.labels), tuple(rule.moments), tuple(dict.fromkeys(references))
    when, body = without_escapes(rule.when), without_escapes(body).strip("\n").rstrip()
    return SeenRule(rule.key, labels, moments, when, rule.required, file, line, body, keys)


def _strings_at(data: dict[str, Any], key: str) -> list[str]:
    return [str(item) for item in data[key]] if isinstance(data.get(key), list) else []


def _json_in(text: str) -> Iterator[Any]:
    """What `--json` printed: an object on one line, or indented over several."""
    for match in re.finditer(r'^\{"agent".*\}$|^\{\n  "rules"(?s:.*?)\n\}$', text, re.MULTILINE) if "{" in text else ():
        yield decode_or(ANY_JSON, match[0].encode(errors="replace"), None)

"""The edits that a tool call asked for, as diffs, whichever client's tool it was."""

import re
from difflib import unified_diff
from itertools import islice
from typing import Any, NamedTuple

from optionos.harness.transcripts.events import ToolCall
from optionos.harness.transcripts.lines import decode_or
from optionos.harness.transcripts.reader import text_at
from optionos.harness.transcripts.tools import ANY_JSON, objects_at

PATCH = "*** Begin Patch"
LONGEST_COMPARISON = 2_000  # lines. Comparing can take the square of that, so longer texts are shown whole
_FILE = re.compile(r"^\*\*\* (?:Add|Update|Delete) File: (.+)\n", re.MULTILINE)


class Diff(NamedTuple):
    path: str
    lines: list[str]  # each starts with +, -, a space, or @ between two hunks

    def count_of(self, sign: str) -> int:
        return sum(line.startswith(sign) for line in self.lines)


def diffs_of(call: ToolCall) -> list[Diff]:
    arguments = decode_or(ANY_JSON, call.input, None)
    if call.name != "exec":  # in a script, a patch is only a string that may never be applied
        values = list(arguments.values()) if isinstance(arguments, dict) else [arguments]
        texts = [text for value in values for text in (value if isinstance(value, list) else [value])]
        patch = next((text for text in texts if isinstance(text, str) and PATCH in text), "")
        if patch and ("patch" in call.name.lower() or "apply_patch" in str(texts)):
            return _patch(patch)
    if not call.path or not isinstance(arguments, dict):
        return []
    lines: list[str] = []
    for edit in objects_at(arguments, "edits") or [arguments]:
        old = _first(edit, "old_string", "oldString")
        new = _first(edit, "new_string", "newString", "content", "contents", "new_source")
        lines += ["@"] * bool(lines) + _compared(old.splitlines(), new.splitlines())
    return [Diff(call.path, lines)] if lines else []


def reported_diff(record: bytes, path: str) -> list[Diff]:
    """Codex reports the edits that a script made in a record of their own."""
    whole: Any = decode_or(ANY_JSON, record, None)
    payload = whole.get("payload") if isinstance(whole, dict) else None
    item = payload.get("item", payload) if isinstance(payload, dict) else None
    changes = item.get("changes") if isinstance(item, dict) else None
    for name, change in changes.items() if isinstance(changes, dict) else ():
        if path.endswith(text_at(change, "move_path") or name):
            sign = "-" if text_at(change, "type") == "delete" else "+"
            whole_file = [sign + line for line in text_at(change, "content").splitlines()]
            return [Diff(path, _hunks(text_at(change, "unified_diff")) or whole_file)]
    return []


def _first(edit: Any, *keys: str) -> str:
    return next(filter(None, (text_at(edit, key) for key in keys)), "")


def _compared(old: list[str], new: list[str]) -> list[str]:
    if max(len(old), len(new)) > LONGEST_COMPARISON:
        return [f"-{line}" for line in old] + [f"+{line}" for line in new]
    return ["@" if line.startswith("@") else line for line in islice(unified_diff(old, new, lineterm=""), 3, None)]


def _patch(patch: str) -> list[Diff]:
    parts = _FILE.split(patch.partition("\n*** End Patch")[0] + "\n")
    return [Diff(path.strip(), _hunks(body)) for path, body in zip(parts[1::2], parts[2::2], strict=True)]


def _hunks(body: str) -> list[str]:
    lines = ["@" if line.startswith("@") else line or " " for line in body.splitlines() if not line.startswith("***")]
    return lines[1:] if lines[:1] == ["@"] else lines

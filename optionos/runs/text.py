"""A transcript's text and times, made fit to store and show."""

import re
from contextlib import suppress
from datetime import UTC, datetime

CLIENTS = {
    "claude": "Claude Code",
    "codex": "Codex",
    "gemini": "Gemini CLI",
    "opencode": "OpenCode",
    "cursor": "Cursor",
}
# Published excerpts are verified against what this leaves, so it must not change.
_ESCAPES = re.compile(
    r"\x1b\[[0-?]{0,64}[ -/]{0,4}[@-~]|\x1b[\]P^_X][^\a\x1b\n]{0,2000}(?:\a|\x1b\\)|\x1b[ -/]?[0-~]"
    r"|[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]"
)


def without_escapes(text: str) -> str:
    return _ESCAPES.sub("", text)


def one_line(text: str, most: int = 200) -> str:
    line = " ".join(without_escapes(text[: most * 20]).split())
    return line if len(line) <= most else line[: most - 1].rstrip() + "…"


def moment(time: str) -> datetime | None:
    with suppress(ValueError, OverflowError):
        parsed = datetime.fromisoformat(time)
        return parsed.astimezone(UTC) if parsed.tzinfo else parsed.replace(tzinfo=UTC)
    return None

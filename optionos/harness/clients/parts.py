"""Getting a long text into Claude Code, which takes 10,000 UTF-16 units from a hook but runs any number of hooks.

The hooks of one event run side by side. The first to get the lock makes the text, and each takes the next part.
"""

import json
import time
from collections.abc import Callable

from optionos.errors import UserError
from optionos.harness.agents import Agent
from optionos.harness.files import write_atomic

HOOKS = 16
UNITS = 9_900  # leaves room for the part's heading
STALE_SECONDS = 120


def fitting(text: str) -> int:
    """How many of the first characters fit in a part."""
    return len(text[:UNITS].encode("utf-16-le", "replace")[: 2 * UNITS].decode("utf-16-le", "ignore"))


def split(text: str, least_full: float) -> list[str]:
    """Cut before a message or a heading if that leaves the part full enough, else at a line's end, else anywhere."""
    parts = []
    while (fits := fitting(text)) < len(text):
        earliest = max(1, int(fits * least_full))
        entry = max(text.rfind(gap, earliest, fits) for gap in ("\n<<<", "\n## [#"))
        cut = next((at + 1 for at in (entry, text.rfind("\n", max(earliest, fits // 2), fits)) if at > 0), fits)
        parts.append(text[:cut])
        text = text[cut:]
    return [*parts, text] if text else parts


def numbered(agent: Agent, text: str) -> list[str]:
    parts = split(text, 0)
    if len(parts) > HOOKS:
        parts = split(text, 0.95)
    if len(parts) > HOOKS:
        rest = agent.file.with_suffix(".rest")
        write_atomic(rest, "".join(parts[HOOKS - 1 :]).encode(errors="replace"), mode=0o600)
        parts[HOOKS - 1 :] = [f"There is more than hooks can carry. Read all of {rest} before you go on."]
    if len(parts) == 1:
        return parts
    return [f"[optionOS continuation, part {n} of {len(parts)}]\n{part}" for n, part in enumerate(parts, 1)]


def take(agent: Agent, occasion: str, hook: int, make: Callable[[], str]) -> str:
    """The next part of the text for this occasion, or nothing once all are taken."""
    try:
        agent.lock(".turn")  # held until the process ends, because parts arrive in the order in which hooks finish
    except UserError:  # nothing can be written, so each hook makes the text for itself
        return "".join(numbered(agent, make())[hook - 1 : hook])
    file = agent.file.with_suffix(".parts")
    queue = json.loads(file.read_bytes()) if file.exists() else None
    if not queue or queue["occasion"] != occasion or hook in queue["hooks"] or time.time() > queue["expires"]:
        parts = numbered(agent, make())
        queue = {"occasion": occasion, "hooks": [], "parts": parts, "expires": time.time() + STALE_SECONDS}
    queue["hooks"].append(hook)
    part: str = queue["parts"].pop(0) if queue["parts"] else ""
    if len(queue["hooks"]) < HOOKS:
        write_atomic(file, json.dumps(queue).encode(), mode=0o600)
    else:
        file.unlink()
    return part

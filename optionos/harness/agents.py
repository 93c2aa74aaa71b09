"""What the harness knows about each agent, in one private file per agent.

The files are in the work tree because that is where a client's sandbox lets an agent write. Readers take no lock,
since a file is only ever replaced whole. Every hook imports this module, so it loads little.
"""

import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NotRequired, TypedDict

from optionos.errors import UserError
from optionos.harness.files import write_atomic

FORMAT = 1
PRIVATE = ".optionos"
# A subagent shares its parent's session variable in Claude Code, so a hook names it in the first of these.
ID_VARIABLES = ("OPTIONOS_AGENT", "CODEX_THREAD_ID", "CLAUDE_CODE_SESSION_ID")


class State(TypedDict):
    format: int
    opened: NotRequired[list[str]]


def make_private(folder: Path) -> None:
    """Make a folder that git ignores in every work tree, with no line in the user's own ignore files."""
    if not (folder / ".gitignore").exists():
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        (folder / ".gitignore").write_text("*\n")


@contextmanager
def editing(root: Path, agent: str) -> Iterator[State]:
    import fcntl

    make_private(root / PRIVATE)
    file = root / PRIVATE / "agents" / f"{agent}.json"
    file.parent.mkdir(exist_ok=True)
    with file.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        state: State = json.loads(file.read_bytes()) if file.exists() else {"format": FORMAT}
        yield state
        write_atomic(file, json.dumps(state).encode(), mode=0o600)


def record_opened(root: Path, keys: list[str]) -> None:
    """Note the rules that the calling agent opened, so that they come back after a compaction."""
    agent = next(filter(None, map(os.environ.get, ID_VARIABLES)), "")
    if re.fullmatch(r"[\w-]+", agent):
        with suppress(OSError, UserError), editing(root, agent) as state:
            state["opened"] = list(dict.fromkeys([*state.get("opened", []), *keys]))

"""The log of hooks that failed. An entry is a line that starts with the time, then its details, indented."""

import os
import textwrap
import time
import traceback
from pathlib import Path

from optionos.errors import UserError
from optionos.harness.agents import PRIVATE, make_private
from optionos.harness.repository import find_root

NAME = "hooks.log"
MOST_BYTES = 1_000_000
TIME_FORMAT = "%Y-%m-%d %H:%M:%S"  # the launcher writes it too


def record(cwd: Path, summary: str, error: Exception) -> Path:
    folder = Path(os.environ.get("OPTIONOS_INSTALL") or find_root(cwd) / PRIVATE)
    make_private(folder)
    log = folder / NAME
    if log.exists() and log.stat().st_size > MOST_BYTES:
        log.replace(log.with_suffix(".old"))
    details = "" if isinstance(error, UserError) else textwrap.indent("".join(traceback.format_exception(error)), "  ")
    entry = f"{time.strftime(TIME_FORMAT)} {' '.join(summary.split())}\n{details}"
    with open(log, "ab", buffering=0, opener=lambda name, flags: os.open(name, flags | os.O_NOFOLLOW, 0o600)) as file:
        file.write(entry.encode(errors="replace"))
    return log


def last(folders: list[Path]) -> tuple[str, Path] | None:
    """The newest entry's first line, and the log that holds it."""
    logs = [folder / NAME for folder in folders if (folder / NAME).is_file()]
    entries = [(line, log) for log in logs for line in log.read_text("utf-8", "replace").splitlines()]
    return max(reversed([e for e in entries if e[0][:4].isdigit()]), key=lambda entry: entry[0][:19], default=None)

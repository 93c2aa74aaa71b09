"""Finds the branches of Claude Code's record tree that the human abandoned.

Most forks are not rewinds: parallel tool calls and progress records fork all the time. A stretch of the file counts as
abandoned only from a prompt on, and only where the live chain passes over it and goes on with another prompt.
"""

import re
import struct
from array import array
from collections.abc import Callable

OTHER, PROMPT, REPLY = range(3)
_PACK = struct.Struct("q").pack
_SPOKEN = re.compile(b"[%c%c]" % (PROMPT, REPLY))


class Tree:
    """Holds 17 bytes a record. Ids are kept as hashes, and parents only where they are not the record before."""

    def __init__(self, digest: Callable[[str], int]) -> None:
        self.digest = digest
        self.ids = array("q")
        self.lines = array("q")
        self.roles = bytearray()
        self.jumps = array("q")
        self.jump_parents = array("q")
        self._last: str | None = None

    def add(self, uuid: str, parent: str | None, line: int) -> None:
        if parent != self._last and parent:  # a second root carries on from the record before, too
            self.jumps.append(len(self.ids))
            self.jump_parents.append(self.digest(parent))
        self._last = uuid
        self.ids.append(self.digest(uuid))
        self.lines.append(line)
        self.roles.append(OTHER)

    def abandoned(self) -> list[range]:
        if not self.jumps:
            return []
        ids, roles, spans = self.ids.tobytes(), self.roles, []
        missing: set[int] | None = None
        live, goes_on_with = max(roles.rfind(PROMPT), roles.rfind(REPLY)), OTHER
        for jump, parent in zip(reversed(self.jumps), reversed(self.jump_parents), strict=True):
            if jump > live:
                continue
            if spoken := _SPOKEN.search(roles, jump, live + 1):
                goes_on_with = roles[spoken.start()]
            found = ids.rfind(_PACK(parent), max(0, jump - 1_000) * 8, jump * 8)
            if found < 0:  # far back or nowhere, and a search for each that is nowhere would take too long
                missing = set(self.jump_parents).difference(self.ids) if missing is None else missing
                found = -1 if parent in missing else ids.rfind(_PACK(parent), 0, jump * 8)
            live = found // 8 if found >= 0 else jump - 1
            if goes_on_with == PROMPT and (dead := roles.find(PROMPT, live + 1, jump)) >= 0:
                spans.append(range(self.lines[dead], self.lines[jump]))
        return spans

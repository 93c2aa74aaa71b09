"""Messages typed while Claude Code works.

Some versions record such a message only when it is queued, so it counts from then on. Where a later record delivers it
or takes it back, it must not count twice.
"""

from collections import deque
from zlib import crc32


class Queue:
    def __init__(self, withdrawn: set[int]) -> None:
        self.waiting: deque[tuple[int, str]] = deque(maxlen=32)
        self.dequeued = 0  # since the agent last spoke
        self.just_queued: str | None = None
        self._withdrawn = withdrawn
        self._expected: str | None = None
        self._settled = 0

    def enqueue(self, line: int, text: str) -> None:
        self.just_queued = _key(text)
        self.waiting.append((line, self.just_queued))

    def dequeue(self) -> None:
        """A `user` record with the text follows. In a fork, all the copied history comes between."""
        self.dequeued += 1
        self._expected, self.just_queued = self.just_queued, None

    def absorb(self, line: int) -> None:
        """The agent took a message in mid-turn."""
        self._settled, self.just_queued = line, None

    def take_back(self, text: str) -> None:
        self.just_queued = None
        if not self.withdraw(text) and not text:
            self._withdrawn.update(line for line, _ in self.waiting if line > self._settled)

    def deliver(self, text: str, line: int) -> None:
        """A `user` record arrived. Messages that were dequeued together can be joined in it."""
        if (self.dequeued or _key(text) == self._expected) and self.withdraw(text, line):
            self.dequeued, self._expected = max(0, self.dequeued - 1), None
        elif self.dequeued:
            for queued, key in list(self.waiting):
                if queued > self._settled and f"\n{key}\n" in f"\n{text}\n":
                    self.withdraw(key, line)

    def withdraw(self, text: str, line: int = 0) -> bool:
        queued = self.pop(text)
        if queued and queued != line:
            self._withdrawn.add(queued)
        return bool(queued)

    def pop(self, text: str) -> int:
        """The line on which this text was last queued, or 0."""
        key = _key(text)
        for entry in reversed(self.waiting):
            if entry[1] == key:
                self.waiting.remove(entry)
                return entry[0]
        return 0


def _key(text: str) -> str:
    return (
        text.strip().removeprefix("!")
        if len(text) < 100_000
        else f"{len(text)} characters, checksum {crc32(text.encode())}"
    )

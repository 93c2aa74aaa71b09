"""Messages typed while Claude Code works.

Some versions record such a message only when it is queued, so it counts from then on. Where a later record delivers it
or takes it back, it must not count twice.
"""

from collections import deque


class Queue:
    def __init__(self, withdrawn: set[int]) -> None:
        self.waiting: deque[tuple[int, str]] = deque(maxlen=32)
        self._withdrawn = withdrawn
        self._dequeued = 0
        self._settled = 0

    def enqueue(self, line: int, text: str) -> None:
        self.waiting.append((line, _key(text)))

    def dequeue(self) -> None:
        """A `user` record with the text follows."""
        self._dequeued += 1

    def absorb(self, line: int) -> None:
        """The agent took a message in mid-turn."""
        self._settled = line

    def take_back(self, text: str) -> None:
        if not self.withdraw(text) and not text:
            self._withdrawn.update(line for line, _ in self.waiting if line > self._settled)

    def deliver(self, text: str, line: int) -> None:
        """A `user` record arrived. Messages that were dequeued together can be joined in it."""
        if not self._dequeued:
            return
        if self.withdraw(text, line):
            self._dequeued -= 1
            return
        for queued, key in list(self.waiting):
            if queued > self._settled and f"\n{key}\n" in f"\n{text}\n":
                self.withdraw(key, line)
                self._dequeued = max(0, self._dequeued - 1)

    def replied(self) -> None:
        self._dequeued = 0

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
    return text.strip() if len(text) < 100_000 else f"{len(text)} characters, hash {hash(text)}"

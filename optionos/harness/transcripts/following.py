"""Reads a growing transcript in stages. Between them the follower can be pickled, and taken up by another process."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any
from zlib import crc32

from optionos.errors import UserError
from optionos.harness.transcripts.events import Event
from optionos.harness.transcripts.lines import LONGEST_LINE, Line, lines_from, mend
from optionos.harness.transcripts.reading import open_transcript

Read = tuple[list[Event], Line, int | None]  # a line's events, its bytes, and where it starts if it is in this file


def lasting_digest(value: Any) -> int:
    """Stands in for `hash`, which differs from one process to the next."""
    data = str(value).encode()
    return crc32(data) << 31 ^ crc32(data[::-1])


class Follower:
    def __init__(self, path: Path) -> None:
        self.transcript = open_transcript(path, digest=lasting_digest)
        self.line = 0
        self.offset = 0
        self.resumable = self.transcript.source is None  # a document is rewritten whole
        self._owed_newline = False

    def can_go_on(self) -> bool:
        """False if more was written on a line that has been read."""
        if not self.resumable or not self._owed_newline:
            return self.resumable
        return not next(lines_from(self.transcript.path, self.offset), b"").strip()

    def read_on(self) -> Iterator[Read]:
        """The lines not yet read. A half-written one waits. The caller may stop after any line that has an offset."""
        transcript = self.transcript
        for data in () if self.line else transcript.source or transcript.lines_before():
            self.line += 1
            yield transcript.events_on(data, self.line), data, None
        for data in () if transcript.source else lines_from(transcript.path, self.offset):
            if len(data) >= LONGEST_LINE:
                raise UserError(f"Line {self.line + 1} is longer than {LONGEST_LINE >> 20} MiB. Remove it from a copy.")
            ended = data.endswith(b"\n")
            if not ended and mend(bytes(data))[1]:
                break
            start, self.offset = self.offset, self.offset + len(data)
            is_rest, self._owed_newline = self._owed_newline, not ended
            if not is_rest:
                self.line += 1
                # Mending changes a bytearray in place, and the caller wants the bytes as they are in the file.
                yield transcript.events_on(data := bytes(data), self.line), data, start
        transcript.finish()
        if late := transcript.take_events():  # a later line might have read them otherwise
            self.resumable = False
            yield late, b"", None

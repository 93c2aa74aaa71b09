"""A forked Claude Code session is copied only from its last compaction on. The older words stay in the original."""

from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from msgspec.json import Decoder

from optionos.harness.transcripts.claude.records import Record
from optionos.harness.transcripts.lines import Line, decode_or, read_lines

_RECORD = Decoder(Record)


def lines_before(path: Path, visited: frozenset[Path] = frozenset()) -> Iterator[Line] | None:
    """The lines that precede this file's first, or None where they are lost."""
    first = _first_link(path)
    if first.subtype != "compact_boundary":
        return iter(())
    visited |= {path}
    others = [other for other in path.parent.glob("*.jsonl") if other not in visited and other.is_file()]
    for other in sorted(others, key=lambda other: (-other.stat().st_mtime, other)):
        try:
            length = _first_link(other).uuid != first.uuid and _length_before(first, other)
        except OSError:
            continue
        if length:
            return chain(lines_before(other, visited) or (), islice(read_lines(other), length))
    return None


def _first_link(path: Path) -> Record:
    records = (decode_or(_RECORD, line, Record()) for line in islice(read_lines(path), 200))
    return next((record for record in records if record.uuid), Record())


def _length_before(boundary: Record, path: Path) -> int:
    own, parent = (f'"{uuid}"'.encode() for uuid in (boundary.uuid, boundary.logicalParentUuid))
    length = 0
    for number, line in enumerate(read_lines(path), 1):
        if own in line or parent in line:
            uuid = decode_or(_RECORD, line, Record()).uuid
            if uuid == boundary.uuid:
                return number - 1
            if uuid and uuid == boundary.logicalParentUuid:
                length = number
    return length

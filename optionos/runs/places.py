"""One integer names an event's place: the run's number, the line, and the event's rank on that line.

Entries are stored in this order, so any stretch of any run is one range of the primary key.
"""

import re

RANK_BITS, LINE_BITS = 14, 24
MOST_RANKS, MOST_LINES = 1 << RANK_BITS, 1 << LINE_BITS
RUN_BITS = RANK_BITS + LINE_BITS

_REFERENCE = re.compile(r"(\d{1,8})(?:\.(\d{1,5}))?")


def place(number: int, line: int, rank: int = 0) -> int:
    return (number << RUN_BITS) + (line << RANK_BITS) + rank


def line_of(place: int) -> int:
    return (place >> RANK_BITS) % MOST_LINES


def reference(place: int) -> str:
    """LINE for the first event on a line, and LINE.N for the Nth further one."""
    rank = place % MOST_RANKS
    return f"{line_of(place)}.{rank}" if rank else str(line_of(place))


def place_of(number: int, reference: str) -> int | None:
    found = _REFERENCE.fullmatch(reference)
    if not found or int(found[1]) >= MOST_LINES or int(found[2] or 0) >= MOST_RANKS:
        return None
    return place(number, int(found[1]), int(found[2] or 0))

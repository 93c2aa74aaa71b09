"""The rules' references as an arc diagram: a row for each rule, and an arrow beside the rows for each reference."""

from msgspec import Struct

from optionos.runs.insight.axis import SLOTS
from optionos.runs.insight.rules import Known, Rules
from optionos.runs.insight.timeline import Mark

MOST_ROWS = 120
MOST_ARCS = 400
MOST_MARKS = 2000
ROW = 56  # pixels, as in insight.css
_NODE = 9  # how far from the right edge the dots lie
_WIDEST = 64


class Row(Struct):
    known: Known
    y: int
    targets: list[str]
    marks: list[Mark]


class Arc(Struct):
    source: int
    target: int
    path: str


class Graph(Struct):
    rows: list[Row]
    arcs: list[Arc]
    left_out: int
    width: int
    height: int
    x: int


def lay_out(rules: Rules) -> Graph:
    """Opened and required rules come first, each followed by those that it refers to."""
    waiting = sorted(rules.all, key=lambda known: (not (known.rule and known.rule.required), not known.openings))[::-1]
    wanted = {known.key for known in waiting[-MOST_ROWS:] if known.openings or (known.rule and known.rule.required)}
    placed: dict[str, Known] = {}
    while waiting and len(placed) < MOST_ROWS:
        known = waiting.pop()
        if known.key not in placed and (known.key in wanted or len(placed) + len(wanted) < MOST_ROWS):
            placed[known.key] = known
            wanted.discard(known.key)
            waiting += reversed(rules.targets(known))
    places = {key: place for place, key in enumerate(placed)}
    most = min(SLOTS, MOST_MARKS // (sum(bool(known.openings) for known in placed.values()) or 1))
    rows = [
        Row(known, _middle(place), [target.key for target in rules.targets(known)], rules.opening_marks(known, most))
        for place, known in enumerate(placed.values())
    ]
    links = [(place, places[key]) for place, row in enumerate(rows) for key in row.targets if key in places][:MOST_ARCS]
    x = max((_reach(*link) for link in links), default=0) + _NODE
    arcs = [Arc(source, target, _arc(x, source, target)) for source, target in links]
    return Graph(rows, arcs, len(rules.all) - len(rows), x + _NODE, ROW * len(rows), x)


def _middle(place: int) -> int:
    return ROW * place + ROW // 2


def _reach(source: int, target: int) -> int:
    """Longer arrows, and those that point up, swing wider, so that few overlap."""
    return min(_WIDEST, round(12 + 12 * abs(source - target) ** 0.6) + 7 * (target < source))


def _arc(x: int, source: int, target: int) -> str:
    start, end, bend = _middle(source), _middle(target), x - round(_reach(source, target) * 1.25)
    start += 4 if target > source else -4  # clear of the arrows that end at this dot
    return f"M{x - 3} {start}C{bend} {start} {bend} {end} {x - 8} {end}"

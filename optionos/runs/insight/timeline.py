"""The plot of a run's context size over time, and the marks under it. Positions are percentages."""

from collections.abc import Iterable
from itertools import pairwise

from msgspec import Struct

from optionos.runs.insight.axis import SLOTS, Axis, Tick
from optionos.runs.insight.items import Course, GoalChange, Note, PlanChange, Request
from optionos.runs.text import one_line

_CURVE_SLOTS = 400


class Mark(Struct):
    at: float
    ref: str
    when: str
    label: str
    count: int = 1  # how many events lie too close together to be drawn apart


class Column(Mark):
    width: float = 1


class Lane(Struct):
    key: str
    title: str
    total: int
    marks: list[Mark]


class Timeline(Struct):
    curve: str  # an SVG path in a box of 100 by 100
    area: str
    levels: list[Tick]
    ticks: list[Tick]
    columns: list[Column]
    lanes: list[Lane]
    compactions: list[Mark]
    peak: int
    timed: bool
    shortened: bool


def draw(course: Course) -> Timeline:
    axis, peak = Axis(course), course.tokens.peak
    step = _round_step(peak)
    top = peak or 1
    points = _points(course, axis, top)
    curve = "M" + "L".join(f"{x:g} {y:.1f}" for x, y in points) if points else ""
    compactions = [
        Note(compaction.ref, compaction.time, f"Compaction {number}{_drop(before.tokens.last, after.tokens.first)}")
        for number, (compaction, before, after) in enumerate(
            zip(course.compactions, course.windows, course.windows[1:], strict=False), 1
        )
    ]
    notes = {
        "Compactions": compactions,
        "Messages": course.messages,
        "Goal": [Note(goal.ref, goal.time, goal_words(goal)) for goal in course.goals],
        "Steps": [Note(plan.ref, plan.time, plan_words(plan)) for plan in course.plans],
        "Previews": course.previews,
        "Errors": course.errors,
    }
    return Timeline(
        curve=curve,
        area=curve and f"{curve}V100H{points[0][0]:g}Z",
        levels=[Tick(100 - 100 * level / top, short_count(level)) for level in range(step, peak + 1, step)],
        ticks=axis.ticks(),
        columns=_columns(course, axis),
        lanes=[Lane(title.lower(), title, len(lane), marks(axis, lane)) for title, lane in notes.items() if lane],
        compactions=marks(axis, compactions),
        peak=peak,
        timed=axis.timed,
        shortened=axis.shortened,
    )


def marks(axis: Axis, notes: Iterable[Note], most: int = SLOTS) -> list[Mark]:
    return [
        Mark(axis.at(first.line), first.ref, axis.when(first.line), one_line(first.text) or "No text", 1 + len(rest))
        for first, *rest in axis.slots(notes, most).values()
    ]


def goal_words(goal: GoalChange) -> str:
    return f"{'Started again' if goal.source == 'restart' else f'Goal {goal.status}'}: {goal.objective}"


def plan_words(plan: PlanChange) -> str:
    if not plan.steps:
        return "The plan was cleared"
    return f"[{plan.done}/{len(plan.steps)}] {plan.active.text if plan.active else 'Every step is closed'}"


def short_count(count: int) -> str:
    return f"{count / 1e6:g}M" if count >= 1e6 else f"{count / 1e3:g}k" if count >= 1e3 else str(count)


def _drop(before: int, after: int) -> str:
    return f": from {before:,} to {after:,} tokens" if before and after else ""


def _round_step(peak: int) -> int:
    """The distance between grid lines: a round number, of which at most four reach the peak."""
    power: int = 10 ** (len(str(max(peak // 4, 1))) - 1)
    return next(power * factor for factor in (1, 2, 5, 10) if 4 * power * factor >= peak or factor == 10)


def _points(course: Course, axis: Axis, top: int) -> list[tuple[float, float]]:
    """Each request holds its level until the next. Of a crowd, the highest and the lowest are drawn."""
    levels = list(course.requests)
    for compaction, after in zip(course.compactions, course.windows[1:], strict=True):
        if after.tokens.requests:  # the drop belongs at the compaction, not at the request that shows it
            levels.append(Request(compaction.ref, "", after.tokens.first, 0, 0, 0))
    points: list[tuple[float, float]] = []
    for crowd in axis.slots(sorted(levels, key=lambda level: level.line), _CURVE_SLOTS).values():
        ends = [min(crowd, key=lambda level: level.input), max(crowd, key=lambda level: level.input), crowd[-1]]
        for line, tokens in sorted({(level.line, level.input) for level in ends}):
            points += [(axis.at(line), y) for _, y in points[-1:]]
            points.append((axis.at(line), 100 - 100 * tokens / top))
    return [*points, (100, points[-1][1])] if points else []


def _columns(course: Course, axis: Axis) -> list[Column]:
    """Links that cover the curve, each to the fullest request under it."""
    slots = axis.slots(course.requests)
    columns = []
    for slot, end in pairwise([*slots, SLOTS]):
        fullest = max(slots[slot], key=lambda request: request.input)
        words, width = f"{fullest.input:,} tokens in context", 100 * (end - slot) / SLOTS
        columns.append(Column(100 * slot / SLOTS, str(fullest.line), axis.when(fullest.line), words, width=width))
    return columns

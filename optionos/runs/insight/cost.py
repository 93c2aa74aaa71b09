"""What a run spent, in the few figures by which runs are compared."""

from statistics import mean, median

from msgspec import Struct

from optionos.runs.insight.items import Course


class Figures(Struct):
    """None where the transcript does not show it."""

    harness: bool
    compactions: int
    requests: int | None
    input: int | None
    uncached: int | None
    output: int | None
    restart: float | None  # the context of the first request after a compaction
    injected: float | None
    rereads: float | None
    reread_characters: float | None


class Cell(Struct):
    value: float | None
    harness: bool
    median: bool = False


class Row(Struct):
    label: str
    cells: list[Cell]
    largest: float


MEASURES = {
    "The whole run": {
        "compactions": "Compactions",
        "requests": "Requests",
        "input": "Input tokens",
        "uncached": "Of those, not from the cache",
        "output": "Output tokens",
    },
    "Mean per compaction": {
        "restart": "Tokens in the first request after it",
        "injected": "Characters injected by hooks",
        "rereads": "Files read again",
        "reread_characters": "Characters read again",
    },
}


def figures_of(course: Course) -> Figures:
    tokens, later = course.tokens, course.windows[1:]
    begun = [window for window in later if window.tokens.requests or not course.requests]
    seen_reading = [] if course.scripts else begun
    injected = [sum(len(note.text) for note in compaction.injected) for compaction in course.compactions]
    recorded = tokens.requests > 0
    return Figures(
        harness=course.harness,
        compactions=len(later),
        requests=tokens.requests if recorded else None,
        input=tokens.input if recorded else None,
        uncached=tokens.uncached if recorded else None,
        output=tokens.output if recorded and not course.output_is_short else None,
        restart=_mean([window.tokens.first for window in later if window.tokens.requests]),
        injected=_mean(injected) if course.records_injections else None,
        rereads=_mean([len(window.rereads) for window in seen_reading]),
        reread_characters=_mean([sum(again.characters for again in window.rereads) for window in seen_reading]),
    )


def table(runs: list[Figures], medians: bool) -> dict[str, list[Row]]:
    """With `medians`, each row starts with those of the runs with and without the harness."""

    def row(measure: str, label: str) -> Row:
        cells = [Cell(getattr(run, measure), run.harness) for run in runs]
        middles = [_median(cells, harness) for harness in (True, False) if medians]
        return Row(label, middles + cells, max((cell.value or 0 for cell in cells), default=0))

    return {title: [row(*measure) for measure in measures.items()] for title, measures in MEASURES.items()}


def _median(cells: list[Cell], harness: bool) -> Cell:
    values = [cell.value for cell in cells if cell.harness == harness and cell.value is not None]
    return Cell(median(values) if values else None, harness, median=True)


def _mean(values: list[int]) -> float | None:
    return float(mean(values)) if values else None

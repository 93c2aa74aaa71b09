"""From what was heard and read to a narration. Quick and pure, so it can run again whenever a mark changes."""

import math
import re
from bisect import bisect_left
from collections import defaultdict
from functools import partial
from itertools import pairwise

from msgspec.structs import replace

from annotations.narration.alignment import tie_marks
from annotations.narration.doubts import flag_doubts
from annotations.narration.phrases import Clause, split_clauses, with_full_stops
from annotations.narration.spelling import respell
from annotations.narration.tidying import spoken
from annotations.narration.values import (
    Heard,
    NarratedScreen,
    Narration,
    Options,
    ScreenText,
    Span,
    Take,
    TakeMark,
    TakeScreen,
    Tie,
)
from annotations.narration.word_lists import Language, language_for

MOST_DRIFT = 0.005  # beyond this, the clocks differ because sound was lost, not because one runs fast


def conclude(take: Take, heard: Heard, options: Options) -> Narration:
    take = on_audio_clock(take, heard.seconds)
    screens = sorted(take.screens, key=lambda screen: screen.at)
    language = language_for(heard.language)
    words = respell(heard.words, take, heard.readings, options.glossary, language)
    words = flag_doubts(with_full_stops(words, language), screens, heard.readings, language)
    clauses = split_clauses(words, language)
    times = [0.0, *(screen.at for screen in screens[1:]), math.inf]
    shown = {screen.id: Span(start, end) for screen, (start, end) in zip(screens, pairwise(times), strict=False)}
    texts = {name: heard.readings[name].text if name in heard.readings else ScreenText([], False) for name in shown}
    marks = [mark for mark in take.marks if mark.screen in shown]
    ties = tie_marks(marks, clauses, texts, shown, language)
    # A mark made on stepping back to a screen has no say in where that screen's speech ends.
    in_turn = [(mark, tie) for mark, tie in zip(marks, ties, strict=True) if mark.start < shown[mark.screen].end]
    spans = share_speech(clauses, screens, in_turn, language)
    narrated = [NarratedScreen(screen.id, texts[screen.id], spans[screen.id]) for screen in take.screens]
    return Narration(heard.language, heard.seconds, words, ties, narrated)


def on_audio_clock(take: Take, audio_seconds: float) -> Take:
    """The take with its screens and marks timed as the audio is. A microphone's clock runs a little fast or slow."""
    rate = audio_seconds / take.seconds if take.seconds else 1.0
    if abs(rate - 1) > MOST_DRIFT:
        return take
    return Take(
        take.audio,
        [replace(screen, at=screen.at * rate) for screen in take.screens],
        [replace(mark, start=mark.start * rate, end=mark.end * rate) for mark in take.marks],
        audio_seconds,
    )


def share_speech(
    clauses: list[Clause], screens: list[TakeScreen], ties: list[tuple[TakeMark, Tie]], language: Language
) -> dict[str, Span | None]:
    """Each screen's speech: cut near the change of screen, between phrases, and not through its marks' phrases."""
    spans: defaultdict[str, list[Span]] = defaultdict(list)
    first_stroke: dict[str, float] = {}
    for mark, tie in ties:
        spans[mark.screen] += [tie.speech] if tie.speech else []
        first_stroke[mark.screen] = min(mark.start, first_stroke.get(mark.screen, math.inf))
    starts, ends = [*(c.start for c in clauses), math.inf], [-math.inf, *(c.end for c in clauses)]

    def cost(cut: int, before: TakeScreen, after: TakeScreen) -> float:
        stranded = sum(span.end > ends[cut] for span in spans[before.id])
        stranded += sum(span.start < starts[cut] for span in spans[after.id])
        # A screen that was frozen by drawing on it had been in view for a while.
        frozen = first_stroke.get(after.id, math.inf) - after.at < 0.1
        away = max(ends[cut] - after.at, (after.at - starts[cut]) * (0.15 if frozen else 1), 0.0)
        if not 0 < cut < len(clauses):
            return 30 * stranded + away - 1
        opens = re.match(f"(?:{language.openers}|{language.introductions}) ", spoken(clauses[cut].words), re.IGNORECASE)
        return (
            30 * stranded
            + away
            + 6 * (1 - clauses[cut - 1].closure)
            - min(starts[cut] - ends[cut], 3)
            - 2 * bool(opens)
        )

    cuts = [0]
    for before, after in pairwise(screens):
        near = max(bisect_left(starts, after.at), cuts[-1])
        nearby = range(max(near - 12, cuts[-1]), min(near + 12, len(clauses)) + 1)
        cuts.append(min(nearby, key=partial(cost, before=before, after=after)))
    return {
        screen.id: Span(starts[first], ends[last]) if last > first else None
        for screen, (first, last) in zip(screens, pairwise([*cuts, len(clauses)]), strict=False)
    }

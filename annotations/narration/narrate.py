"""From what was heard and read to a narration. Quick and pure, so it can run again whenever a mark changes."""

import math
from bisect import bisect_left
from itertools import pairwise

from msgspec.structs import replace

from annotations.narration.alignment import tie_marks
from annotations.narration.phrases import Clause, split_clauses
from annotations.narration.spelling import respell
from annotations.narration.values import Heard, NarratedScreen, Narration, Options, ScreenText, Span, Take, Tie
from annotations.narration.word_lists import language_for

MOST_DRIFT = 0.005  # beyond this, the clocks differ because sound was lost, not because one runs fast
DOUBTFUL = 0.5


def conclude(take: Take, heard: Heard, options: Options) -> Narration:
    take = on_audio_clock(take, heard.seconds)
    screens = sorted(take.screens, key=lambda screen: screen.at)
    language = language_for(heard.language)
    words = respell(heard.words, take, heard.readings, options.glossary, language)
    words = [replace(word, doubtful=word.confidence < DOUBTFUL) for word in words]
    clauses = split_clauses(words, language)
    times = [0.0, *(screen.at for screen in screens[1:]), math.inf]
    shown = {screen.id: Span(start, end) for screen, (start, end) in zip(screens, pairwise(times), strict=False)}
    texts = {name: heard.readings[name].text if name in heard.readings else ScreenText([], False) for name in shown}
    marks = [mark for mark in take.marks if mark.screen in shown]
    ties = tie_marks(marks, clauses, texts, shown, language)
    ties_on: dict[str, list[Tie]] = {name: [] for name in shown}
    for mark, tie in zip(marks, ties, strict=True):
        ties_on[mark.screen].append(tie)
    spans = dict(zip(shown, share_speech(clauses, times[1:-1], list(ties_on.values())), strict=False))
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


def share_speech(clauses: list[Clause], changes: list[float], ties: list[list[Tie]]) -> list[Span | None]:
    """Each screen's speech: cut near the change of screen, between phrases, and not through its marks' phrases."""
    starts = [clause.start for clause in clauses]
    cuts = [0]
    for at, (before, after) in zip(changes, pairwise(ties), strict=True):

        def cost(cut: int, at: float = at, before: list[Tie] = before, after: list[Tie] = after) -> float:
            left = clauses[cut - 1].end if cut else -math.inf
            right = starts[cut] if cut < len(clauses) else math.inf
            stranded = sum(tie.speech.end > left for tie in before if tie.speech)
            stranded += sum(tie.speech.start < right for tie in after if tie.speech)
            # People start on a screen before they freeze it, more often than they run on after it.
            away = max(left - at, (at - right) * 0.7, 0.0)
            return 30 * stranded + away + 6 * (1 - clauses[cut - 1].closure if cut else 0)

        near = bisect_left(starts, at)
        cuts.append(min(range(max(near - 12, cuts[-1]), min(max(near + 12, cuts[-1]), len(clauses)) + 1), key=cost))
    return [
        Span(clauses[first].start, clauses[last - 1].end) if last > first else None
        for first, last in pairwise([*cuts, len(clauses)])
    ]

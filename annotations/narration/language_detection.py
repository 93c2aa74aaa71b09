"""Finds the language of each window, and where a speaker changes it. Unnoticed, Whisper would translate."""

from collections import Counter
from dataclasses import dataclass
from itertools import accumulate, pairwise

from annotations.narration.whisper import FRAMES, Encoded, Whisper
from annotations.narration.windows import Window

PIECE = 3 * FRAMES
CLEAR = 0.6
HABIT = 8  # an accent or a run of foreign terms is no change of language, so the usual one is favoured


@dataclass(frozen=True)
class Change:
    stretch: int  # the first stretch of speech in another language


def likeliest(chances: dict[str, float], usual: str | None = None) -> str:
    return max(chances, key=lambda code: chances[code] * (HABIT if code == usual else 1))


def spoken_languages(
    whisper: Whisper, windows: list[Window], encodings: list[Encoded], usual: str | None
) -> list[str | Change]:
    found = [examine(whisper, window, encoded) for window, encoded in zip(windows, encodings, strict=True)]
    votes: Counter[str] = Counter()
    for chances in found:
        votes.update({} if isinstance(chances, Change) else chances)
    usual = usual or max(votes, key=lambda code: votes[code], default=None)
    return [chances if isinstance(chances, Change) else likeliest(chances, usual) for chances in found]


def examine(whisper: Whisper, window: Window, encoded: Encoded) -> dict[str, float] | Change:
    """Slices of the encoder's output tell their own language, so no part has to be encoded again."""
    firsts = range(0, max(round(window.seconds() * FRAMES) - PIECE // 2, 1), PIECE)
    pieces = whisper.languages([encoded[first : first + PIECE] for first in firsts])
    language = likeliest(pieces[0])
    if len(pieces) > 1 and all(piece[language] > CLEAR for piece in pieces):
        return {code: sum(piece[code] for piece in pieces) / len(pieces) for code in pieces[0]}
    return find_change(whisper, window, encoded) or whisper.languages([encoded])[0]


def find_change(whisper: Whisper, window: Window, encoded: Encoded) -> Change | None:
    edges = [0, *accumulate(round((cut.end - cut.start) * FRAMES) for cut in window.cuts())]
    clear = []
    for index, (first, last) in enumerate(pairwise(edges)):
        if last - first > 1.3 * FRAMES:
            [chances] = whisper.languages([encoded[first:last]])
            if chances[likeliest(chances)] > CLEAR:
                clear.append((index, likeliest(chances)))
    for (before, language), (after, next_language) in pairwise(clear):
        if language != next_language:
            pauses = {n: window.speech[n].start - window.speech[n - 1].end for n in range(before + 1, after + 1)}
            return Change(max(pauses, key=lambda n: pauses[n]))
    return None

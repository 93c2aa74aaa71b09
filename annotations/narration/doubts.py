"""Flags the words that are worth a second look."""

from msgspec.structs import replace

from annotations.narration.terms import screens_during
from annotations.narration.text import bare, fold, parts
from annotations.narration.values import Reading, Span, TakeScreen, Word
from annotations.narration.word_lists import Language

DOUBTFUL = 0.6  # Whisper's confidence
DOUBTFUL_IF_SMALL = 0.4  # "the" for "a" changes little


def flag_doubts(
    words: list[Word], screens: list[TakeScreen], readings: dict[str, Reading], language: Language
) -> list[Word]:
    shown = {
        name: {part for line in reading.text.lines for word in line for part in parts(word.text) if len(part) > 3}
        for name, reading in readings.items()
    }

    def is_doubtful(word: Word) -> bool:
        text = bare(word.text).lower()
        if word.confidence >= DOUBTFUL or text in language.hesitations:
            return False
        if text in language.function_words - language.negations:
            return word.confidence < DOUBTFUL_IF_SMALL
        # That the screen has the same word bears it out, unless it was the screen that suggested it.
        around = screens_during(screens, Span(word.start, word.end + 3))
        return word.term or not any(fold(text) in shown.get(screen.id, ()) for screen in around)

    return [replace(word, doubtful=is_doubtful(word)) for word in words]

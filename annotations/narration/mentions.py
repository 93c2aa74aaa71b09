"""How strongly a clause speaks of the text that a mark points at."""

from collections import Counter

from annotations.narration.screen_text import lines_under
from annotations.narration.shapes import Shape
from annotations.narration.terms import names_in
from annotations.narration.text import UNSPACED, fold, is_identifier, parts
from annotations.narration.values import ScreenText, Word
from annotations.narration.word_lists import Language

SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen twenty"
)
TENS = "thirty forty fifty sixty seventy eighty ninety hundred"
NUMBERS = {name: str(n) for n, name in enumerate(SMALL.split())} | {
    name: str(30 + 10 * n) for n, name in enumerate(TENS.split())
}


def stems(text: str, language: Language) -> set[str]:
    """Keys under which a spoken and a written word meet, whatever their endings."""
    found = set()
    for part in parts(text):
        if UNSPACED.match(part):
            found |= {character for character in part if not "\u3040" <= character <= "\u309f"}
        elif part.isdigit():
            found.add(part)
        elif part not in language.function_words and len(part) > 1:
            found.add(NUMBERS.get(part) or part.removesuffix("ing").removesuffix("ed").rstrip("se")[:5] or part)
    return found


def spoken_stems(word: Word, language: Language) -> set[str]:
    """An identifier speaks of itself, not of others that share a part with it."""
    return {"=" + fold(word.text)} if word.term and is_identifier(word.text) else stems(word.text, language)


def clues(shape: Shape, text: ScreenText, language: Language) -> dict[str, float]:
    """The stems under a mark and beside it, weighed: one that is all over the screen says little."""
    under = [word for line in lines_under(shape, text) for word in line]
    if not under:
        return {}
    counts = Counter(stem for line in text.lines for word in line for stem in stems(word.text, language))
    _, top, _, height = under[0].rect
    row = [word for line in text.lines for word in line if top < word.rect[1] + word.rect[3] / 2 < top + height]
    length = len({stem for word in under for stem in stems(word.text, language)})
    found = {}
    for words, weight in ((row, 0.35), (under, 1.0)):
        for word in words:
            for stem in stems(word.text, language):
                common = max(counts[stem], 1) ** 0.3 * max(length, 1) ** 0.25  # or one word of many
                found[stem] = weight * (0.8 if len(stem) < 3 else 1.25) / common
            found |= {"=" + fold(name): 2 * weight for name in names_in(word.text)}
    return found

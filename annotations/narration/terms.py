"""Picks the words on a screen that a listener could not spell unaided, and says which are likely to be spoken."""

import re
from bisect import bisect_right
from collections.abc import Callable

from annotations.narration.screen_text import lines_under
from annotations.narration.shapes import Shape
from annotations.narration.text import UNSPACED, fold, is_identifier
from annotations.narration.values import Reading, ScreenText, Span, Take, TakeScreen

NAME = re.compile(r"[^\W\d_]\w*(?:[.-]\w+)*")
MARK_REACH = 5.0  # seconds between a stroke and the words that name what it marks
GLOSSARY_HINTS = 8
UNMARKED_HINTS = 6


def find_terms(text: ScreenText, is_rare: Callable[[str], bool]) -> list[str]:
    """A screen's identifiers and rare words."""
    names = dict.fromkeys(name for line in text.lines for word in line for name in names_in(word.text))
    return [name for name in names if is_identifier(name) or all(map(is_rare, plainer_forms(name)))]


def plainer_forms(word: str) -> set[str]:
    stem = re.sub("(?:s|ed|ing|ly)$", "", word.lower())
    stems = {stem, stem + "e", stem.removesuffix("e")} if stem != word.lower() and len(stem) > 3 else set()
    return {word, word.lower(), word.title(), *stems}


def names_in(text: str) -> list[str]:
    """The names that someone might say aloud: `shop.models.OrderLine` as a whole, and each of its pieces."""
    names = []
    for whole in NAME.findall(UNSPACED.sub(" ", text)):
        pieces = whole.split(".")
        is_file = len(pieces) == 2 and len(pieces[1]) <= 4
        stem = whole.split("-")[:1] if re.search(r"-.*\d", whole) else []  # of a generated name such as web-5f7c9
        names += [whole, *([] if is_file else pieces), *stem]
    return [name for name in dict.fromkeys(names) if 3 <= len(name) <= 40 and len(re.findall(r"\d+", name)) < 2]


def marked_terms(shape: Shape, reading: Reading) -> list[str]:
    names = [name for line in lines_under(shape, reading.text) for word in line for name in names_in(word.text)]
    return [name for name in names if name in reading.terms]


def screens_during(screens: list[TakeScreen], span: Span) -> list[TakeScreen]:
    """Of screens in order of time, those shown during the span. The first counts as shown from the start."""
    first, last = (max(bisect_right(screens, time, key=lambda s: s.at), 1) for time in (span.start, span.end))
    return screens[first - 1 : last]


def likely_terms(take: Take, readings: dict[str, Reading], glossary: list[str], span: Span, language: str) -> list[str]:
    """What to prompt with, the likeliest first. Each needless term is one that Whisper may hear where it is not."""
    marks = [m for m in take.marks if span.start - MARK_REACH < m.start < span.end + 2 and m.screen in readings]
    marked = [term for mark in marks for term in marked_terms(mark.shape, readings[mark.screen])[:4]]
    screens = screens_during(sorted(take.screens, key=lambda screen: screen.at), Span(span.start + 1, span.end))
    shown = [term for screen in screens if screen.id in readings for term in readings[screen.id].terms]
    folded = set(map(fold, shown))
    own = sorted((term for term in glossary if len(term) <= 40), key=lambda term: fold(term) not in folded)
    terms = dict.fromkeys(marked + [term for term in shown if term not in marked][:UNMARKED_HINTS])
    sayable = [term for term in terms if len(term) <= 16 or "." not in term]
    if language != "en":
        # Most words of other languages count as rare, and a list of them makes Whisper write a list.
        plain = [term.replace("İ", "i").lower() for term in sayable if not is_identifier(term) and not term.isupper()]
        sayable = [*filter(is_identifier, sayable), *plain[:3]]
    first = sum(term in marked for term in sayable)
    return list(dict.fromkeys(sayable[:first] + own[:GLOSSARY_HINTS] + sayable[first:]))

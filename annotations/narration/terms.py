"""Picks the words on a screen that a listener could not spell unaided."""

import math
import re
from collections.abc import Callable

from annotations.narration.screen_text import focus, gap
from annotations.narration.shapes import Shape
from annotations.narration.text import is_identifier
from annotations.narration.values import ScreenText, TakeScreen

NAME = re.compile(r"[^\W\d_]\w*(?:[.-]\w+)*")
MOST_TERMS = 400


def find_terms(text: ScreenText, shapes: list[Shape], is_rare: Callable[[str], bool]) -> list[str]:
    """Identifiers and rare words, those nearest a mark first."""
    targets = [focus(shape) for shape in shapes]
    found: dict[str, float] = {}
    for word in (word for line in text.lines for word in line):
        away = min((gap(word.rect, target) for target in targets), default=0.0)
        for name in names_in(word.text):
            if is_identifier(name) or (is_rare(name.lower() if name.isupper() else name) and is_rare(name.lower())):
                found[name] = min(away, found.get(name, math.inf))
    return sorted(found, key=lambda name: found[name])[:MOST_TERMS]


def names_in(text: str) -> list[str]:
    """The names that someone might say aloud: `shop.models.OrderLine` as a whole, and each of its pieces."""
    names = []
    for whole in NAME.findall(text):
        pieces = whole.split(".")
        if len(pieces) == 2 and len(pieces[1]) <= 4:  # a file's name
            pieces = []
        names += [whole, *pieces, *(whole.split("-")[:1] if re.search(r"-.*\d", whole) else [])]
    return [name for name in dict.fromkeys(names) if 3 <= len(name) <= 40 and len(re.findall(r"\d+", name)) < 2]


def screens_during(screens: list[TakeScreen], start: float, end: float) -> list[TakeScreen]:
    """The screens shown at some time from `start` to `end`. The first counts as shown from the beginning."""
    shown = sorted(screens, key=lambda screen: screen.at)
    first = max(sum(screen.at <= start for screen in shown) - 1, 0)
    return shown[first : first + 1] + [screen for screen in shown[first + 1 :] if screen.at <= end]

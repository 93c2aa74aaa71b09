"""Finds the text that a mark points at."""

import math

from annotations.narration.shapes import Arrow, Box, Point, Rect, Shape
from annotations.narration.text import join_words
from annotations.narration.values import ScreenText, ScreenWord

LABEL_LENGTH = 60


def text_under(shape: Shape, text: ScreenText) -> str:
    """What a box holds or an arrow's tip touches, short enough for a label."""
    words = [word.text for line in lines_under(shape, text) for word in line]
    kept = len(words)
    while kept > 1 and sum(map(len, words[:kept])) + kept > LABEL_LENGTH:
        kept -= 1
    label = join_words(words[:kept])
    if kept < len(words) or len(label) > LABEL_LENGTH:
        return label[: LABEL_LENGTH - 1].rstrip(",;: ") + "…"
    return label.rstrip(",;:")


def lines_under(shape: Shape, text: ScreenText) -> list[list[ScreenWord]]:
    if isinstance(shape, Arrow):
        return at_tip(shape, text)
    lines = [[word for word in line if share_inside(word.rect, shape.rect) >= 0.4] for line in text.lines]
    if any(lines):
        return [line for line in lines if line]
    # A box around part of a long word, or a thin one through it.
    touched = [(share_inside(shape.rect, word.rect), word) for line in text.lines for word in line]
    share, word = max(touched, key=lambda pair: pair[0], default=(0.0, None))
    return [[word]] if word and share >= 0.3 else []


def at_tip(arrow: Arrow, text: ScreenText) -> list[list[ScreenWord]]:
    """The word at the tip or just ahead of it, with its neighbours when together they are one short thing."""
    length = math.dist(arrow.tail, arrow.tip) or 1.0
    dx, dy = (arrow.tip[0] - arrow.tail[0]) / length, (arrow.tip[1] - arrow.tail[1]) / length

    def miss(word: ScreenWord) -> float:
        """In heights of the word. Arrows stop short, so what lies ahead counts as nearer."""
        height = max(word.rect[3], 1.0)
        return min(
            distance((arrow.tip[0] + dx * ahead * height, arrow.tip[1] + dy * ahead * height), word.rect) / height
            + ahead * 0.4
            for ahead in (0, 0.5, 1, 2, 3)
        )

    near = [
        (miss(word), number, index)
        for number, line in enumerate(text.lines)
        for index, word in enumerate(line)
        if distance(arrow.tip, word.rect) < 5 * word.rect[3]
    ]
    if not near or min(near)[0] > 1.6:
        return []
    _, number, index = min(near)
    return [thing_around(text.lines[number], index)]


def thing_around(line: list[ScreenWord], index: int) -> list[ScreenWord]:
    if len(line) <= 5 and sum(len(word.text) for word in line) <= 36:
        return line
    first, last = index, index + 1
    while sum(len(word.text) for word in line[first:last]) < 8 and last - first < len(line):
        first, last = max(first - 1, 0), min(last + 1, len(line))
    return line[first:last]


def focus(shape: Shape) -> Rect:
    """The area that a mark draws the eye to."""
    return upright(shape.rect) if isinstance(shape, Box) else (*shape.tip, 0.0, 0.0)


def upright(rect: Rect) -> Rect:
    x, y, width, height = rect
    return min(x, x + width), min(y, y + height), abs(width), abs(height)


def share_inside(inner: Rect, outer: Rect) -> float:
    (ax, ay, aw, ah), (bx, by, bw, bh) = upright(inner), upright(outer)
    width, height = min(ax + aw, bx + bw) - max(ax, bx), min(ay + ah, by + bh) - max(ay, by)
    return width * height / (aw * ah) if width > 0 and height > 0 else 0.0


def distance(point: Point, rect: Rect) -> float:
    return gap((*point, 0.0, 0.0), rect)


def gap(a: Rect, b: Rect) -> float:
    (ax, ay, aw, ah), (bx, by, bw, bh) = a, b
    return math.hypot(max(ax - bx - bw, bx - ax - aw, 0), max(ay - by - bh, by - ay - ah, 0))

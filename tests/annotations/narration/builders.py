"""Speech, screens and sound files for tests, made from a line of text."""

from pathlib import Path

import av
import numpy as np

import annotations
from annotations.narration.shapes import Box
from annotations.narration.values import ScreenText, ScreenWord, Word

SAMPLE = Path(annotations.__file__).parent / "sample"
LETTER, LINE = 10, 30


def speech(text, start=0.0, confidence=1.0):
    """Words of 0.3 s each, with a pause after a sentence. "+2" is a pause of two seconds."""
    words = []
    for piece in text.split():
        if piece.startswith("+"):
            start += float(piece)
        else:
            words.append(Word(piece, round(start, 2), round(start + 0.3, 2), confidence=confidence))
            start += 0.8 if piece[-1] in ".?!" else 0.3
    return words


def said(words, span=None):
    return " ".join(w.text for w in words if span is None or span.start <= w.start < span.end)


def screen(*lines):
    """Lines in a fixed-width font."""
    rows = []
    for row, line in enumerate(lines):
        columns = np.cumsum([0, *(len(word) + 1 for word in line.split())]).tolist()
        rows.append(
            [
                ScreenWord(word, (column * LETTER, row * LINE, len(word) * LETTER, 20))
                for word, column in zip(line.split(), columns, strict=False)
            ]
        )
    return ScreenText(rows)


def box_around(text, *lines):
    row = next(row for row, line in enumerate(lines) if text in line)
    return Box((lines[row].index(text) * LETTER - 3, row * LINE - 3, len(text) * LETTER + 6, 26))


def write_sound(path, pieces, rate=48_000, codec="libopus", options=None):
    """Writes (second, samples) pieces, so that the timeline can have holes."""
    with av.open(str(path), "w", options=options or {}) as container:
        stream = container.add_stream(codec, rate, layout="mono")
        for at, samples in pieces:
            for first in range(0, len(samples), 960):
                frame = av.AudioFrame.from_ndarray(samples[None, first : first + 960].astype(np.float32), "flt", "mono")
                frame.sample_rate, frame.pts = rate, round(at * rate) + first
                container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return path

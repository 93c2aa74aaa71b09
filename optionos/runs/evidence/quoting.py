"""From a choice of events and ranges to an excerpt, with its secrets taken out."""

from itertools import pairwise
from typing import Annotated

from msgspec import Meta, Struct

from guides.excerpts import DraftExcerpt, Secret
from guides.page import Excerpt, ExcerptMark, Piece, Quote
from optionos.errors import UserError
from optionos.runs.evidence.records import Record, Source

MOST_EVENTS = 200
MOST_CHARACTERS = 200_000
Offset = Annotated[int, Meta(ge=0)]


class Range(Struct):
    start: Offset
    end: Offset
    meaning: Annotated[str, Meta(max_length=1000, pattern=r"^[^\x00]*$")] = ""

    def holds(self, start: int, end: int) -> bool:
        return self.start <= start and end <= self.end


class Choice(Struct):
    """Offsets count the characters of the record's text."""

    ref: str
    keep: Annotated[list[Range], Meta(max_length=100)] | None = None  # None: all of it
    marks: Annotated[list[Range], Meta(max_length=100)] = []


def _whole_secrets(wanted: Range, record: Record) -> Range:
    """A range never ends inside a secret."""
    start, end = min(wanted.start, len(record.text)), min(wanted.end, len(record.text))
    for secret in record.secrets:
        start = secret.start if secret.start < start < secret.end else start
        end = secret.end if secret.start < end < secret.end else end
    return Range(start, end, wanted.meaning)


class _Quoter:
    def __init__(self, anchor: str) -> None:
        self.anchor = anchor
        self.quotes: list[Quote] = []
        self.marks: list[ExcerptMark] = []
        self.secrets: dict[str, Secret] = {}

    def add(self, record: Record, choice: Choice, after_gap: bool) -> None:
        marked = self._marked(record, choice)
        keep = [Range(0, len(record.text))] if choice.keep is None else choice.keep
        kept = [*(_whole_secrets(each, record) for each in keep), *marked.values()]
        secrets = {found.start: found for found in record.secrets if any(k.holds(found.start, found.end) for k in kept)}
        edges = {0, len(record.text), *(edge for each in kept for edge in (each.start, each.end))}
        edges |= {edge for found in secrets.values() for edge in (found.start, found.end)}

        pieces: list[Piece] = []
        for start, end in pairwise(sorted(edges)):
            mark = next((anchor for anchor, each in marked.items() if each.holds(start, end)), "")
            if not any(each.holds(start, end) for each in kept):
                pieces.append(Piece(omitted=end - start))
            elif found := secrets.get(start):
                value = record.text[start:end]
                secret = self.secrets.setdefault(value, Secret(found.kind, value, []))
                secret.places.append((len(self.quotes), len(pieces)))
                pieces.append(Piece(redacted=found.kind, mark=mark))
            else:
                pieces.append(Piece(text=record.text[start:end], mark=mark))
        self.quotes.append(Quote(record.ref, record.role, record.time, after_gap, pieces))

    def _marked(self, record: Record, choice: Choice) -> dict[str, Range]:
        marked: dict[str, Range] = {}
        reached = 0
        for mark in sorted((_whole_secrets(each, record) for each in choice.marks), key=lambda each: each.start):
            mark.start = max(mark.start, reached)  # marks cannot overlap
            if mark.start < mark.end:
                self.marks.append(ExcerptMark(f"{self.anchor}-{len(self.marks) + 1}", " ".join(mark.meaning.split())))
                marked[self.marks[-1].anchor], reached = mark, mark.end
        return marked


def make_excerpt(source: Source, choices: list[Choice], anchor: str, caption: str = "") -> DraftExcerpt:
    """Choices of one event are joined. The events come in the run's order, and marks are numbered down the page."""
    joined: dict[str, Choice] = {}
    for choice in choices:
        if choice.ref not in source.records:
            raise UserError(f"The run has no event {choice.ref} that can be quoted.")
        earlier = joined.get(choice.ref, Choice(choice.ref, []))
        keep = None if earlier.keep is None or choice.keep is None else earlier.keep + choice.keep
        joined[choice.ref] = Choice(choice.ref, keep, earlier.marks + choice.marks)
    if not 0 < len(joined) <= MOST_EVENTS:
        raise UserError(f"An excerpt holds from 1 to {MOST_EVENTS} events.")

    records = sorted((source.records[ref] for ref in joined), key=lambda record: record.place)
    quoter = _Quoter(anchor)
    for before, record in pairwise([None, *records]):
        assert record
        quoter.add(record, joined[record.ref], before is not None and record.place > before.place + 1)
    if sum(len(piece.text) for quote in quoter.quotes for piece in quote.pieces) > MOST_CHARACTERS:
        raise UserError(f"An excerpt shows at most {MOST_CHARACTERS:,} characters. Leave some text out.")
    excerpt = Excerpt(anchor, source.client, source.digest(records), quoter.quotes, quoter.marks, caption=caption)
    return DraftExcerpt(excerpt, list(quoter.secrets.values()))


def opening(text: str, most: int, start: int = 0) -> Range:
    """Up to `most` characters from `start`, ending with a line or a word. A short remainder is not left out."""
    if len(text) - start <= most * 1.2:
        return Range(start, len(text))
    floor = start + most // 2
    ends = (text.rfind(gap, floor, start + most) + 1 for gap in "\n ")
    return Range(start, next(filter(None, ends), start + most))


def ends_of(text: str, most: int) -> list[Range]:
    """The start of a long output and, at greater length, its end, where results are."""
    if len(text) <= most * 1.2:
        return [Range(0, len(text))]
    tail = len(text) - most * 3 // 4
    newline = text.find("\n", tail, tail + most // 4)
    return [opening(text, most // 4), Range(newline if newline >= 0 else tail, len(text))]


def phrase_in(text: str, phrase: str, meaning: str = "") -> list[Range]:
    """The phrase's first line, if the text holds it."""
    line = phrase.strip().partition("\n")[0][:300]
    start = text.find(line) if line else -1
    return [Range(start, start + len(line), meaning)] if start >= 0 else []

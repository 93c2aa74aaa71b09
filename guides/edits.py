"""The changes that the editor sends. It sends again whatever was not confirmed, so each is safe to repeat."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Annotated, Literal
from uuid import UUID

from django.db.models import CharField, QuerySet, TextField
from django.shortcuts import get_object_or_404
from django.utils import timezone
from msgspec import Meta, Struct, to_builtins

from annotations import corrections
from annotations.models import Correctable, Mark, Word
from annotations.narration.shapes import Shape
from annotations.narration.values import Span
from guides.drafting import follow_title
from guides.excerpts import DraftExcerpt
from guides.models import Block, Guide
from guides.names import slug_of
from guides.speech import window_of
from optionos.errors import UserError

Phrase = Annotated[str, Meta(max_length=5000, pattern=r"^[^\x00]*$")]


@dataclass
class Changed:
    """What an edit touched, and so what is drafted and shown again."""

    blocks: list[Block] = field(default_factory=list)
    words: bool = False
    order: bool = False


def _block(guide: Guide, block_id: UUID) -> Block:
    return get_object_or_404(guide.blocks, pk=block_id)


def _mark(guide: Guide, mark_id: UUID) -> Mark:
    return get_object_or_404(Mark, pk=mark_id, screen__block__guide=guide)


def _figure_of(guide: Guide, mark: Mark) -> Changed:
    return Changed(list(guide.live_blocks.filter(screen=mark.screen_id)))


def _type_into(thing: Correctable, name: str, text: str) -> None:
    column = thing._meta.get_field(name)
    assert isinstance(column, CharField | TextField)
    text = text.replace("\0", "") if isinstance(column, TextField) else " ".join(text.replace("\0", "").split())
    if column.max_length and len(text) > column.max_length:
        raise UserError(f"This field holds at most {column.max_length:,} characters, and has {len(text):,}.")
    if text and column.choices and text not in dict(column.flatchoices):
        raise UserError(f"“{text}” is not one of the choices.")
    thing.correct(**{name: text})


class SetHeader(Struct, tag="header"):
    name: Literal["title", "topic", "answers", "status", "language", "slug"]
    value: str

    def apply(self, guide: Guide) -> Changed:
        value = self.value
        if self.name == "slug":
            value = slug_of(value)
            if guide.published and value != guide.slug:
                raise UserError("Readers have this address. Unpublish the guide to change it.")
            if Guide.objects.filter(slug=value).exclude(pk=guide.pk).exists():
                raise UserError(f"Another guide has the address {value}.")
        _type_into(guide, self.name, value)
        follow_title(guide)
        return Changed()


class SetPairs(Struct, tag="pairs"):
    name: Literal["editors", "tags"]
    value: Annotated[list[tuple[Phrase, Phrase]], Meta(max_length=100)]

    def apply(self, guide: Guide) -> Changed:
        pairs = [[first.strip(), second.strip()] for first, second in self.value]
        while pairs and not any(pairs[-1]):
            pairs.pop()
        guide.correct(**{self.name: pairs})
        return Changed()


class SetAudio(Struct, tag="audio"):
    value: bool

    def apply(self, guide: Guide) -> Changed:
        guide.correct(with_audio=self.value)
        return Changed()


class SetBlockText(Struct, tag="block-text"):
    block: UUID
    name: Literal["markdown", "card_title", "card_text", "takeaway", "look_order", "caption", "alt"]
    value: str

    def apply(self, guide: Guide) -> Changed:
        block = _block(guide, self.block)
        _type_into(block, self.name, self.value)
        return Changed([block])


class AddMarkdown(Struct, tag="add-markdown"):
    block: UUID
    after: UUID | None

    def apply(self, guide: Guide) -> Changed:
        block, new = guide.blocks.get_or_create(pk=self.block, defaults={"position": 0})
        return MoveBlock(block.pk, self.after).apply(guide) if new else Changed(order=True)


class MoveBlock(Struct, tag="move-block"):
    block: UUID
    after: UUID | None  # None: to the top

    def apply(self, guide: Guide) -> Changed:
        others = list(guide.blocks.exclude(pk=self.block))
        place = next((index + 1 for index, other in enumerate(others) if other.pk == self.after), 0)
        others.insert(place, _block(guide, self.block))
        for position, block in enumerate(others):
            block.position = position
        Block.objects.bulk_update(others, ["position"])
        return Changed(order=True)


def _set_trashed(things: QuerySet[Block] | QuerySet[Mark], trashed: bool) -> None:
    things.update(trashed_at=timezone.now() if trashed else None)


class TrashBlock(Struct, tag="trash-block"):
    block: UUID
    trashed: bool

    def apply(self, guide: Guide) -> Changed:
        _set_trashed(guide.blocks.filter(pk=self.block), self.trashed)
        return Changed(list(guide.live_blocks.filter(pk=self.block)), words=True, order=True)


class SetLabel(Struct, tag="label"):
    mark: UUID
    name: Literal["screen_text", "meaning"]
    value: str

    def apply(self, guide: Guide) -> Changed:
        mark = _mark(guide, self.mark)
        _type_into(mark, self.name, self.value)
        return _figure_of(guide, mark)


class DrawMark(Struct, tag="draw"):
    block: UUID
    mark: UUID
    shape: Shape

    def apply(self, guide: Guide) -> Changed:
        block = _block(guide, self.block)
        if block.screen is None:
            raise UserError("Marks go on a figure, not on text.")
        corrections.draw_mark(block.screen, self.mark, self.shape)
        return Changed([block])


class ReshapeMark(Struct, tag="reshape"):
    mark: UUID
    shape: Shape

    def apply(self, guide: Guide) -> Changed:
        mark = _mark(guide, self.mark)
        corrections.reshape_mark(mark, self.shape)
        return _figure_of(guide, mark)


class TieMark(Struct, tag="tie"):
    mark: UUID
    span: Span | None

    def apply(self, guide: Guide) -> Changed:
        mark = _mark(guide, self.mark)
        corrections.tie_mark(mark, self.span)
        return _figure_of(guide, mark)


class TrashMark(Struct, tag="trash-mark"):
    mark: UUID
    trashed: bool

    def apply(self, guide: Guide) -> Changed:
        mark = _mark(guide, self.mark)
        _set_trashed(Mark.objects.filter(pk=mark.pk), self.trashed)
        return _figure_of(guide, mark)


@contextmanager
def _changing_excerpt(block: Block) -> Iterator[DraftExcerpt]:
    draft = block.excerpt
    if draft is None:
        raise UserError("This block is no excerpt.")
    yield draft
    block.correct(excerpt_data=to_builtins(draft))


class SetRangeLabel(Struct, tag="range-label"):
    block: UUID
    mark: str
    value: Phrase

    def apply(self, guide: Guide) -> Changed:
        with _changing_excerpt(block := _block(guide, self.block)) as draft:
            for mark in draft.excerpt.marks:
                if mark.anchor == self.mark:
                    mark.meaning = " ".join(self.value.split())
        return Changed([block])


class HideSecret(Struct, tag="hide"):
    block: UUID
    secret: int  # its place among the excerpt's secrets
    value: bool

    def apply(self, guide: Guide) -> Changed:
        with _changing_excerpt(block := _block(guide, self.block)) as draft:
            for place, secret in enumerate(draft.secrets):
                if place == self.secret:
                    secret.shown = not self.value
        return Changed([block])


class ChangeWords(Struct, tag="words"):
    """With neither `text` nor `cut`, the words are confirmed as they are."""

    words: Annotated[list[Annotated[int, Meta(ge=0, lt=2**62)]], Meta(max_length=20_000)]
    text: Phrase | None = None
    cut: bool | None = None

    def apply(self, guide: Guide) -> Changed:
        words = list(Word.objects.filter(recording__guide=guide, pk__in=self.words))
        if not words:
            raise UserError("These words have been transcribed again since. Reload the page.")
        if self.text and self.text.strip():
            corrections.fix_words(words, self.text)
        elif self.text is not None or self.cut is not None:
            corrections.cut_words(words, self.cut is not False)
        else:
            corrections.confirm_words(words)

        def shows_them(block: Block) -> bool:
            window = window_of(block.screen) if block.screen else None
            return window.start <= words[-1].end and words[0].start <= window.end if window else block.is_transcript

        return Changed([block for block in guide.live_blocks if shows_them(block)], words=True)


Edit = (
    SetHeader | SetPairs | SetAudio | SetBlockText | AddMarkdown | MoveBlock | TrashBlock
    | SetLabel | DrawMark | ReshapeMark | TieMark | TrashMark | ChangeWords | SetRangeLabel | HideSecret
)  # fmt: skip

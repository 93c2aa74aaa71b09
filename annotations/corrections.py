"""What a person can change in a recording's words and marks."""

from uuid import UUID

import msgspec

from annotations import capture, glossary
from annotations.models import Mark, Recording, Screen, Word, speech_fields
from annotations.narration.screen_text import text_under
from annotations.narration.shapes import Shape
from annotations.narration.text import join_words
from annotations.narration.values import Span
from optionos.errors import UserError


def words_within(recording: Recording, span: Span) -> list[Word]:
    near = recording.words.filter(end__gte=span.start, start__lte=span.end)
    return [word for word in near if word.within(span)]


def fix_words(words: list[Word], text: str) -> None:
    """Replace a run of words. With as many words as before, each keeps its time; otherwise they become one."""
    terms = glossary.learn(words[0].recording, [word.text for word in words], text)
    texts = text.split()
    if len(texts) != len(words):
        first, *rest = words
        first.heard, first.end = join_words(word.heard for word in words), words[-1].end
        first.cut = any(word.cut for word in words)
        Word.objects.filter(pk__in=[word.pk for word in rest]).delete()
        words, texts = [first], [" ".join(texts)]
    for word, new in zip(words, texts, strict=True):
        word.term = word.term if new == word.text else new.startswith(tuple(terms))
        word.text = new
    confirm_words(words)


def cut_words(words: list[Word], cut: bool) -> None:
    for word in words:
        word.cut = cut
    confirm_words(words)


def confirm_words(words: list[Word]) -> None:
    for word in words:
        word.doubtful, word.corrected = False, True
    Word.objects.bulk_update(words, ["text", "heard", "end", "term", "cut", "doubtful", "corrected"])


def draw_mark(screen: Screen, mark_id: UUID, shape: Shape) -> None:
    reshape_mark(capture.add_mark(screen, mark_id, shape, None, None), shape)


def reshape_mark(mark: Mark, shape: Shape) -> None:
    mark.correct(shape_data=msgspec.to_builtins(shape))
    mark.draft(screen_text=text_under(shape, mark.screen.text))


def tie_mark(mark: Mark, span: Span | None) -> None:
    """Tie the mark to the whole words inside `span`, or to nothing."""
    if span:
        words = words_within(mark.screen.recording, span)
        if not words:
            raise UserError("Nothing is said at that moment. Choose a span that holds at least one word.")
        span = Span(words[0].start, words[-1].end)
    mark.correct(**speech_fields(span), doubtful=False)

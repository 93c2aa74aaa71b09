"""Where words that the author cut still stand: in text that was typed, and so is not drafted again."""

import re

from annotations.models import Mark
from guides.models import Guide
from guides.speech import Transcript

SHORTEST = 4  # shorter words are in any text


def _words(*texts: str) -> set[str]:
    return {word.casefold() for text in texts for word in re.findall(r"[^\W_]+", text) if len(word) >= SHORTEST}


def leftovers(guide: Guide, transcript: Transcript) -> list[tuple[str, list[str]]]:
    """Each place, with the words in it that are cut wherever they were said."""
    cut = _words(*(word.text for word in transcript.words if word.cut))
    if not cut:
        return []
    cut -= _words(*(word.text for word in transcript.words if not word.cut))
    places = {"the address": [guide.slug], "the header": [guide.title, guide.topic, guide.answers], "the text": []}
    figure = 0
    for block in guide.blocks.filter(trashed_at=None):
        figure += bool(block.screen_id)
        texts = places.setdefault(f"figure {figure}" if block.screen_id else "the text", [])
        texts += [value for name in block.corrected if isinstance(value := getattr(block, name), str)]
        texts += Mark.objects.filter(screen=block.screen_id, trashed_at=None).values_list("meaning", flat=True)
    return [(place, sorted(found)) for place, texts in places.items() if (found := cut & _words(*texts))]

from collections.abc import Container
from itertools import chain, count

from django.utils.text import slugify


def first_free(stem: str, taken: Container[str]) -> str:
    return next(name for name in chain([stem], (f"{stem}-{number}" for number in count(2))) if name not in taken)


def slug_of(title: str) -> str:
    # These letters have no accent to drop, so slugify would lose them.
    letters = str.maketrans({"ı": "i", "ß": "ss", "ø": "o", "ł": "l", "đ": "d", "æ": "ae", "œ": "oe", "_": "-"})
    slug = slugify(title.lower().translate(letters))
    return (slug if len(slug) <= 60 else slug[:61].rsplit("-", 1)[0]) or "guide"

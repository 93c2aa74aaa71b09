"""A user's own words: names and jargon that guide recognition and spelling."""

import re

from annotations.models import Recording, Term
from optionos.errors import UserError

MOST_TERMS = 2000
LONGEST_TERM = 100
_PUNCTUATION = ".,;:!?\"'()“”‘’…"


def add_terms(owner_id: int, texts: list[str], *, learned: bool = False) -> None:
    terms = Term.objects.filter(owner=owner_id)
    known = set(terms.values_list("text", flat=True))
    new = [text for text in dict.fromkeys(" ".join(text.split()) for text in texts) if text and text not in known]
    if long := next((text for text in new if len(text) > LONGEST_TERM), None):
        raise UserError(f"“{long[:30]}…” is longer than {LONGEST_TERM} characters. Put each term on a line of its own.")
    if len(known) + len(new) > MOST_TERMS:
        raise UserError(f"A glossary holds at most {MOST_TERMS:,} terms. Remove some first.")
    terms.bulk_create([Term(owner_id=owner_id, text=text, learned=learned) for text in new], ignore_conflicts=True)


def learn(recording: Recording, before: list[str], after: str) -> list[str]:
    """Keep the names and identifiers in a correction, but not a plain slip such as "their" for "there"."""
    old = {word.strip(_PUNCTUATION) for text in before for word in text.split()}
    new = [word.strip(_PUNCTUATION) for word in after.split()]
    joined = len(new) == 1 and len(before) > 1  # "cube control" became "kubectl"
    opens_sentence = before[0][:1].isupper()

    def is_term(place: int, word: str) -> bool:
        identifier = any(letter.isupper() for letter in word[1:]) or re.search(r"\w[_./]\w|[^\W\d]\d", word)
        name = word[0].isupper() and not (place == 0 and opens_sentence)
        return bool(identifier or ((name or joined) and word.isalpha()))

    terms = [word for at, word in enumerate(new) if 2 < len(word) <= 40 and word not in old and is_term(at, word)]
    if Term.objects.filter(owner=recording.owner_id).count() + len(terms) <= MOST_TERMS:
        add_terms(recording.owner_id, terms, learned=True)
    return terms

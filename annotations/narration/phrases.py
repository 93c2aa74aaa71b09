"""Cuts speech into clauses, and says how likely each cut is to end a phrase."""

import math
from dataclasses import dataclass
from itertools import pairwise

from msgspec.structs import replace

from annotations.narration.text import bare, ends_clause, ends_sentence
from annotations.narration.values import Word
from annotations.narration.word_lists import Language

LONGEST_CLAUSE = 30  # words


@dataclass(frozen=True)
class Clause:
    words: list[Word]
    closure: float  # the chance that a phrase ends here

    @property
    def start(self) -> float:
        return self.words[0].start

    @property
    def end(self) -> float:
        return self.words[-1].end

    def seconds(self) -> float:
        """Its length without the long pauses of someone who stops to point."""
        return self.end - self.start - sum(max(b.start - a.end - 0.5, 0) for a, b in pairwise(self.words))


def split_clauses(words: list[Word], language: Language) -> list[Clause]:
    clauses: list[Clause] = []
    first = 0
    for index, word in enumerate(words):
        chance = closure(word, words[index + 1], language) if index + 1 < len(words) else 1.0
        if index - first >= LONGEST_CLAUSE:
            chance = max(chance, 0.3)
        if chance >= 0.04:
            clauses.append(Clause(words[first : index + 1], chance))
            first = index + 1
    return clauses


def with_full_stops(words: list[Word], language: Language) -> list[Word]:
    """Whisper hears the pauses cut short, and so joins sentences with a comma. A real pause parts them again."""
    result, first = list(words), 0
    for index, (word, following) in enumerate(pairwise(words)):
        if word.text.endswith(",") and index - first >= 3 and following.start - word.end >= 0.3:
            clause = {bare(earlier.text).lower() for earlier in words[first:index]}
            dependent = not clause.isdisjoint(language.conditions - {"to", "for", "only", "as"})
            dependent |= bare(words[first].text).lower() in language.conditions
            if (
                bare(following.text).lower() in language.subjects
                and clause & language.subjects - {"the"}
                and not dependent
            ):
                result[index] = replace(result[index], text=word.text[:-1] + ".")
                result[index + 1] = replace(following, text=following.text[0].upper() + following.text[1:])
        if ends_sentence(result[index].text) or ends_clause(word.text):
            first = index + 1
    return result


def closure(word: Word, following: Word, language: Language) -> float:
    """Whisper's punctuation, the pause and the next word each shift the log odds. None is reliable alone."""
    this_word, next_word = bare(word.text).lower(), bare(following.text).lower()
    joined = next_word in language.joiners
    odds = 1.35 * math.log2(1 + min(max(following.start - word.end, 0), 2.0) / 0.2)
    if ends_sentence(word.text):
        odds += -0.9 if joined and next_word not in ("then", "so") else 1.2
    elif ends_clause(word.text):
        odds += -2.0 if joined else -2.3
    elif joined or (following.text.istitle() and next_word in language.function_words - {"i"}):
        odds += -2.0  # its comma or full stop is missing
    else:
        odds = min(odds - 3.7, -0.5)
        if this_word in language.function_words - language.pointing - {"it", "you", "one", "there", "not"}:
            odds -= 3  # no phrase ends with "the" or "of"
    unfinished = this_word in language.joiners or not language.hesitations.isdisjoint((this_word, next_word))
    if unfinished and not ends_sentence(word.text):
        odds -= 3
    return 1 / (1 + math.exp(-odds))

"""Cuts speech into clauses, and says how likely each cut is to end a phrase."""

from dataclasses import dataclass

from annotations.narration.text import bare, ends_clause, ends_sentence
from annotations.narration.values import Word
from annotations.narration.word_lists import Language

LONGEST_CLAUSE = 8.0  # seconds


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


def split_clauses(words: list[Word], language: Language) -> list[Clause]:
    clauses: list[Clause] = []
    first = 0
    for index, word in enumerate(words):
        chance = closure(word, words[index + 1], language) if index + 1 < len(words) else 1.0
        if word.end - words[first].start > LONGEST_CLAUSE:
            chance = max(chance, 0.3)
        if chance >= 0.05:
            clauses.append(Clause(words[first : index + 1], chance))
            first = index + 1
    return clauses


def closure(word: Word, following: Word, language: Language) -> float:
    pause = following.start - word.end
    joined = bare(following.text).lower() in language.joiners
    unfinished = bare(word.text).lower() in language.hesitations | language.joiners
    if ends_sentence(word.text):
        chances = (0.7, 0.85, 0.97, 0.99)
    elif unfinished:
        chances = (0.0, 0.0, 0.05, 0.5)
    elif ends_clause(word.text):
        chances = (0.3, 0.55, 0.8, 0.95) if joined else (0.1, 0.25, 0.55, 0.9)
    else:
        chances = (0.12, 0.5, 0.75, 0.9) if joined else (0.0, 0.06, 0.3, 0.7)
    return chances[(pause >= 0.06) + (pause >= 0.3) + (pause >= 1.2)]

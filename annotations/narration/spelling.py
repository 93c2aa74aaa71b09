"""Respells what was heard as the screen or the glossary writes it: "post compact" becomes `PostCompact`.

The more a respelling changes, the more reason it needs. A mark on the term is the strongest reason; a word
that Whisper was unsure of is a weaker one.
"""

import re
from bisect import bisect_left
from dataclasses import dataclass
from functools import lru_cache

from msgspec.structs import replace
from rapidfuzz import fuzz, process

from annotations.narration.terms import MARK_REACH, marked_terms, screens_during
from annotations.narration.text import PUNCTUATION, UNSPACED, ends_sentence, fold, is_identifier, parts
from annotations.narration.values import Reading, Span, Take, Word
from annotations.narration.word_lists import Language

LONGEST_RUN = 6
UNSURE = 0.5
ALIKE_IF_MARKED = 80
ALIKE = 90
SIGNS = {"dot", "underscore", "dash", "hyphen", "nokta"}
SHORTENINGS = {"ctl": "control", "cfg": "config", "msg": "message", "src": "source", "pkg": "package"}
SOUNDS = [
    (re.compile(spelling), sound)
    for spelling, sound in {
        "ph": "f",
        "gh(?=t)|(?<=w)h|^k(?=n)|^w(?=r)": "",
        "[cs]h|ti(?=on)": "S",
        "c(?=[eiy])|z": "s",
        "[cq]": "k",
        "x": "ks",
        "(?<=[^aeiou])e$": "",
        "[aeiouy]+": "a",
        r"(\D)\1+": r"\1",
    }.items()
]


@lru_cache(maxsize=100_000)
def sound(text: str) -> str:
    """A rough key to how text is pronounced. Vowels count only as being there."""
    key = "".join(SHORTENINGS.get(part, part) for part in parts(text) if part not in SIGNS)
    key = re.sub("ctl$", "control", key)
    for spelling, replacement in SOUNDS:
        key = spelling.sub(replacement, key)
    return key


def likeness(heard: str, term: str) -> float:
    """From 0 to 100."""
    a, b = sound(heard), sound(term)
    consonants = fuzz.ratio(a.replace("a", ""), b.replace("a", ""))
    return 0.4 * fuzz.ratio(a, b) + 0.4 * consonants + 0.2 * fuzz.ratio(fold(heard), fold(term))


class Lexicon:
    def __init__(self, terms: list[str], own: bool = False) -> None:
        self.own = own  # the user's glossary
        self.by_letters = {fold(term): term for term in reversed(terms)}
        self.terms = list(self.by_letters.values())
        self.sounds = [sound(term) for term in self.terms]

    def candidates(self, heard: str, roughly: bool) -> list[str]:
        letters = "".join(part for part in parts(heard) if part not in SIGNS)
        if exact := self.by_letters.get(fold(heard)) or self.by_letters.get(letters):
            return [exact]
        if not roughly:
            return []
        alike = process.extract(sound(heard), self.sounds, scorer=fuzz.ratio, score_cutoff=74, limit=3)
        return [self.terms[index] for _, _, index in alike]


@dataclass(frozen=True)
class Match:
    merit: float
    first: int
    count: int
    term: str


def respell(
    words: list[Word], take: Take, readings: dict[str, Reading], glossary: list[str], language: Language
) -> list[Word]:
    screens = sorted(take.screens, key=lambda screen: screen.at)
    marks = sorted((mark for mark in take.marks if mark.screen in readings), key=lambda mark: mark.start)
    times = [mark.start for mark in marks]
    under = [Lexicon(marked_terms(mark.shape, readings[mark.screen])) for mark in marks]
    shown = {name: Lexicon(reading.terms) for name, reading in readings.items()}
    own = Lexicon([" ".join(term.split()) for term in glossary if fold(term)], own=True)
    matches = []
    for first, word in enumerate(words):
        marked = under[bisect_left(times, word.start - MARK_REACH - 2) : bisect_left(times, word.end + MARK_REACH)]
        # A screen may be frozen well after the talk about it began.
        around = screens_during(screens, Span(word.start - 3, word.end + 8))
        sources = [(own, False), *((lexicon, True) for lexicon in marked)]
        sources += [(shown[screen.id], False) for screen in around if screen.id in shown]
        for run in runs_from(words, first):
            heard = " ".join(split_word(word.text)[1] for word in run)
            unsure = min(word.confidence for word in run) < UNSURE
            for lexicon, is_marked in sources:
                for term in lexicon.candidates(heard, is_marked or unsure) if lexicon.terms else ():
                    if merit := judge(heard, term, is_marked, unsure, lexicon.own, language):
                        matches.append(Match(merit, first, len(run), term))
    return [plain for word in apply(words, matches) for plain in unglued(word, language)]


def unglued(word: Word, language: Language) -> list[Word]:
    """A prompt full of identifiers can make Whisper write "in effect" as `inEffect`, which no screen shows."""
    match = re.fullmatch(r"([a-z]{2,})([A-Z][a-z]+\W*)", word.text)
    if word.term or word.confidence >= UNSURE or not match or match[1] not in language.function_words:
        return [word]
    middle = round(word.start + (word.end - word.start) * len(match[1]) / len(word.text), 2)
    return [replace(word, text=match[1], end=middle), replace(word, text=match[2].lower(), start=middle)]


def runs_from(words: list[Word], first: int) -> list[list[Word]]:
    runs: list[list[Word]] = []
    for last in range(first, min(first + LONGEST_RUN, len(words))):
        word = words[last]
        if not fold(word.text) or (runs and word.start - words[last - 1].end > 0.6):
            break
        runs.append(words[first : last + 1])
        if ends_sentence(word.text) or re.search("['’]", split_word(word.text)[2]):
            break
    return runs


@lru_cache(maxsize=50_000)
def split_word(text: str) -> tuple[str, str, str]:
    """What comes before a word, the word, and what follows: punctuation, or an ending such as 's or 'yu."""
    signs = re.escape(PUNCTUATION)
    match = re.fullmatch(rf"([{signs}]*)(.*?)((?:(?<=\w{{3}})['’](?!t\b)\w+)?[{signs}]*)", text, re.DOTALL)
    assert match
    return match[1], match[2], match[3]


def judge(heard: str, term: str, marked: bool, unsure: bool, own: bool, language: Language) -> float:
    """How good a respelling is, or 0 if it should not be made."""
    said, written = heard.lower().split(), fold(term)
    small_words = [word for word in said if word in language.function_words]
    plain = not is_identifier(term)
    if written in (fold(heard), "".join(part for part in parts(heard) if part not in SIGNS)):
        if len(said) == 1 and plain and not is_identifier(heard) and "-" not in heard + term:
            # Only case or accents differ. A menu's capital letter does not belong in a sentence.
            return (
                100
                if heard == term or (term.islower() and heard.isascii() and term.isascii()) or (own and unsure)
                else 0
            )
        ordinary = bool(small_words) and " " not in term  # "is active" is not always `is_active`
        return 0 if ordinary and not marked else 100 + len(written) / 100
    if UNSPACED.search(heard + term) or len(written) < 5 or re.findall(r"\d+", heard) != re.findall(r"\d+", term):
        return 0
    if any((word in language.negations and word not in parts(term)) or word.endswith("n't") for word in said):
        return 0
    if written == fold("".join(word for word in said if word not in small_words)):
        return 0  # "create an order" speaks of `createOrder` without naming it
    if len(small_words) == len(said) or any(w in small_words and fold(w) not in written for w in (said[0], said[-1])):
        return 0
    if fold(heard).startswith(written) or fold(heard) in written:
        return 0  # another form of the word, or only a part of the name
    if plain and len(said) == 1:
        same_stem = fold(heard)[: max(len(written) - 2, 5)] == written[: max(len(written) - 2, 5)]
        if (same_stem and not own) or not (unsure or sound(heard) == sound(term)):
            return 0
    merit = likeness(heard, term)
    return merit if merit >= (ALIKE_IF_MARKED if marked else ALIKE) else 0


def apply(words: list[Word], matches: list[Match]) -> list[Word]:
    """The best matches that do not overlap."""
    result: list[Word | None] = list(words)
    taken: set[int] = set()
    for match in sorted(matches, key=lambda match: -match.merit):
        places = range(match.first, match.first + match.count)
        if taken.isdisjoint(places):
            taken.update(places)
            first, last = words[places[0]], words[places[-1]]
            text = split_word(first.text)[0] + match.term + split_word(last.text)[2]
            confidence = 1.0 if match.merit >= ALIKE else min(words[place].confidence for place in places) / 2
            word = Word(text, first.start, last.end, confidence=confidence, term=True)
            result[places[0] : places[-1] + 1] = [word, *[None] * (match.count - 1)]
    return [word for word in result if word]

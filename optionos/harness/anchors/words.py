"""Text as words that can be compared, in any language, with no model and no dictionary."""

import re
import unicodedata
from functools import cache

from optionos.harness.anchors.rules import fold

UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"  # Thai, Japanese and Chinese
# Python counts the vowel signs of Indic scripts as no part of a word.
WORD = re.compile(rf"[{UNSPACED}]+|(?:[^\W_{UNSPACED}]|[\u0300-\u036f\u0900-\u0963\u0966-\u0dff])+")
IS_UNSPACED = re.compile(f"[{UNSPACED}]").match
HUMP = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
ADDRESS = re.compile(r"https?://[^\s)>\"]+")
ENDING = re.compile(r"(?<=...)(?:ations?|ions?|ments?|ings?|ed|es|e|ly|(?<![su])s)$")
LONGEST_WORD = 64
FILLER = frozenset(
    fold(
        """a about after all also always am an and any are as at be because been before but by can could did do does
        don each else etc even every for from get had has have here how i if in instead into is it its just let like
        make may me more most must my need needs never no nor not now of on one only or other our out over please
        prefer rather s see shall should so some such t tell than that the their them then there these they this those
        through to too under unless up us use used uses using very via want was we were what when whenever where
        whether which while who why will with within without would you your
        ama bir bu da de gibi için ile mi mu ne o şu ve veya
        al con del el en es la las lo los para por que se un una y
        das dem den der die ein eine für ist mit nicht und von zu
        au dans des du est et le les pas pour une"""
    ).split()
)


def words(text: str) -> list[str]:
    """Words as written, less addresses. A run of a script that has no spaces counts as one."""
    return WORD.findall(ADDRESS.sub(" ", unicodedata.normalize("NFC", text)))


@cache
def stems(word: str) -> tuple[str, ...]:
    """What a word is compared by: nothing for filler, its parts too for camelCase, letter pairs where unspaced."""
    if IS_UNSPACED(word):
        pairs = [word[start : start + 2] for start in range(max(1, len(word) - 1))]
        return tuple(pair for pair in pairs if not re.fullmatch("[\u3040-\u309f]+", pair))  # hiragana alone is grammar
    if len(word) > LONGEST_WORD:
        return ()
    parts = HUMP.findall(word) if word.isascii() else []
    spellings = [word, *parts] if len(parts) > 1 else [word]
    return tuple(stem(folded) for folded in map(fold, spellings) if len(folded) > 1 and folded not in FILLER)


def stem(word: str) -> str:
    """Without accents, which people often skip, and without the commonest English endings."""
    word = unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", word)))
    word = ENDING.sub("", re.sub("(?<=..)(?:ies|ied|y)$", "i", word) if not word.endswith("ly") else word)
    return word[:-1] if len(word) > 3 and word[-1] == word[-2] else word


def stems_of(text: str) -> set[str]:
    return {stem for word in words(text) for stem in stems(word)}

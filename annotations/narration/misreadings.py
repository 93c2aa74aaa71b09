"""Mends the letters that the recogniser is known to confuse."""

import re

from annotations.narration.values import ScreenWord

MAYBE_CAPITAL_I = "i\u0307"  # an i that might be İ
TURKISH_LOOKALIKES = str.maketrans("șȘÍČĠǦ", "şŞİĞĞĞ")


def mended(lines: list[list[ScreenWord]]) -> list[list[ScreenWord]]:
    turkish = sum(bool(re.search("[ığş]", word.text)) for line in lines for word in line) >= 2
    mend = as_turkish if turkish else lambda word: word.replace(MAYBE_CAPITAL_I, "i")
    return [[ScreenWord(without_false_zeros(mend(word.text)), word.rect) for word in line] for line in lines]


def as_turkish(word: str) -> str:
    """Small letters are read well. Of the capitals, İ, Ğ and Ş come out small or as another language's."""
    word = word.replace(MAYBE_CAPITAL_I, "İ").translate(TURKISH_LOOKALIKES)
    sure = re.sub("[iışğçöü]", "", word)
    return (
        word.replace("i", "İ").upper()
        if sure.isupper() and len(re.findall("[A-Z]", sure)) >= 2 and not re.fullmatch("[KMGT]iB|iOS", word)
        else word
    )


def without_false_zeros(word: str) -> str:
    """Coding fonts make O look like 0. A word's only digit, before letters that no hex number has, is an O."""
    if re.search("[1-9]|0x", word) or not re.search("[g-zG-Z]", word):
        return word
    return re.sub(
        "(?<=[A-Za-z])0+(?=[A-Za-z])|(?<![\\w.])0+(?=[A-Z]{2}|[a-z]{4})", lambda zeros: "O" * len(zeros[0]), word
    )

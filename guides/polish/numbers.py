"""The numbers in a text, whether in digits or in words. Number words come from the Unicode CLDR."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from functools import cache

from unicode_rbnf import FormatPurpose, RbnfEngine
from unicode_rbnf.engine import RbnfError

from annotations.narration.text import UNSPACED, fold

SCALES = (100, 1000, 10**6, 10**9)
DECIMAL_POINT = {"en", "zh", "yue", "ja", "ko", "th", "he", "hi", "bn", "ta", "te", "ur", "ms", "tl", "sw", "cy", "ar"}
SUFFIXING = {"tr", "az", "kk", "uz", "fi", "hu", "et", "ko"}  # "on ikiye" is "to twelve"
DIGITS = r"\d{1,3}(?:[ \u00a0\u202f]\d{3})+(?![.,]?\d)|\d+(?:[.,]\d+)*"
TOKEN = re.compile(rf"{DIGITS}|[^\W\d_]+|[^\s-]")


@dataclass(frozen=True)
class Number:
    text: str
    value: Decimal | str  # a version or an address is no quantity, and stands for itself


@cache
def _engine(language: str) -> RbnfEngine | None:
    return RbnfEngine.for_language(language) if language in RbnfEngine.get_supported_languages() else None


def _spelled(number: int | Decimal, language: str, purpose: FormatPurpose = FormatPurpose.CARDINAL) -> set[str]:
    """Every gender and case of it."""
    with suppress(ValueError, RbnfError):
        if engine := _engine(language):
            return set(engine.format_number(number, purpose).text_by_ruleset.values())
    return set()


@cache
def _words(language: str) -> dict[str, int]:
    """The words that all other numbers are made of."""
    words = {fold(word): number for number in range(100) for word in _spelled(number, language)}
    for scale in SCALES:
        for times in range(1, 10):
            leads = {fold(word) for word in _spelled(times, language)}
            for whole in map(fold, _spelled(times * scale, language)):
                rests = [whole.removeprefix(lead) for lead in leads if whole.startswith(lead)]
                words = (dict.fromkeys(rests, scale) or {whole: times * scale}) | words
    for first, *rest in map(str.split, _spelled(102, language)):  # Spanish has "cien", but "ciento dos"
        if rest:
            words.setdefault(fold(first), 100)
    words.pop("", None)
    return words


@cache
def _any_word(language: str) -> re.Pattern[str]:
    return re.compile("|".join(sorted(_words(language), key=len, reverse=True)) or "(?!)")


@cache
def _point(language: str) -> set[str]:
    return {fold(words[1]) for text in _spelled(Decimal("2.5"), language) if len(words := text.split()) == 3}


def _from_digits(text: str, language: str) -> Decimal | str:
    point, comma = (".", ",") if language in DECIMAL_POINT else (",", ".")
    text = "".join(text.split())
    if re.fullmatch(rf"[1-9]\d{{0,2}}([{comma}]\d{{3}})+([{point}]\d+)?", text):
        text = text.replace(comma, "")
    return Decimal(text.replace(",", ".")) if re.fullmatch(r"\d{1,30}([.,]\d{1,30})?", text) else text


def _terms(keys: list[str], at: int, language: str, with_suffix: bool) -> tuple[list[int], int]:
    """The values of the number words that start at a token, and how many tokens they take."""
    words = _words(language)
    for count in (4, 3, 2, 1):
        run = keys[at : at + count]
        if len(run) == count and all(run) and "".join(run) in words:
            return [words["".join(run)]], count
    compound = _any_word(language).findall(keys[at])  # "zweitausendvierhundert"
    whole = "".join(compound)
    if compound and (whole == keys[at] or (with_suffix and keys[at].startswith(whole))):
        return [words[word] for word in compound], 1
    return [], 0


def _spoken_number(tokens: list[str], keys: list[str], at: int, language: str) -> tuple[Decimal | str, int]:
    """The number that starts at a token, and the token after it. That is `at` itself if there is none."""
    total, group, room, end = Decimal(0), Decimal(0), 10**12, at
    if tokens[at][0].isdecimal():
        value = _from_digits(tokens[at], language)
        if isinstance(value, str):
            return value, at + 1
        group, room, end = value, 0, at + 1
    while end < len(keys):
        joined = int(end > at and room >= 100 and keys[end] in ("and", "e") and end + 1 < len(keys))
        terms, count = _terms(keys, end + joined, language, with_suffix=end > at and language in SUFFIXING)
        if not terms or (terms[0] >= room and terms[0] not in SCALES) or (joined and terms[0] in SCALES):
            break
        for term in terms:
            if term in SCALES:
                if 0 < total < term:  # "a thousand million"
                    total, group = Decimal(0), total + group
                group, room = (group or Decimal(1)) * term, term
                if term > 100:
                    total, group = total + group, Decimal(0)
            else:
                suffix_may_follow = term % 10 == 0 and language in SUFFIXING
                group, room = group + term, 100 if term > 100 else 10 * suffix_may_follow
        end += joined + count
    if at < end < len(keys) and keys[end] in _point(language):
        decimals = ""
        while (next_at := end + 1 + len(decimals)) < len(keys) and _words(language).get(keys[next_at], 10) < 10:
            decimals += str(_words(language)[keys[next_at]])
        if decimals:
            return total + group + Decimal(f"0.{decimals}"), next_at
    return total + group, end


def numbers_in(text: str, language: str) -> Iterator[Number]:
    found = list(TOKEN.finditer(text))
    tokens = [match[0] for match in found]
    keys = ["" if UNSPACED.match(token) else fold(token) for token in tokens]
    at = 0
    while at < len(tokens):
        value, end = _spoken_number(tokens, keys, at, language)
        if end > at:
            yield Number(text[found[at].start() : found[end - 1].end()], value)
        at = max(end, at + 1)


class KnownNumbers:
    """Every number that some sources may be giving. Where one can be read two ways, both count."""

    def __init__(self, text: str, languages: set[str]) -> None:
        self._text, self._languages = text, languages
        self._keys = {fold(token) for token in TOKEN.findall(text)}
        self._values = {number.value for language in languages for number in numbers_in(text, language)}
        # Neighbouring columns of a table look like "12 345".
        self._values |= {_from_digits(digits, "en") for digits in re.findall(r"\d+(?:[.,]\d+)*", text)}

    def lacks(self, text: str, language: str) -> list[str]:
        """The numbers in a text that are not among these. The word "one" is let pass: it is also an article."""
        numbers = (number for number in numbers_in(text, language) if number.value != 1 or number.text == "1")
        return [number.text for number in numbers if not self._has(number)]

    def _has(self, number: Number) -> bool:
        if number.value in self._values or re.search(rf"(?<![\w.,]){re.escape(number.text)}(?![.,]?\d|\w)", self._text):
            return True
        value = number.value
        return (
            isinstance(value, Decimal) and value < 10**12 and any(self._says(value, code) for code in self._languages)
        )

    def _says(self, value: Decimal, language: str) -> bool:
        """As an ordinal, with a suffix, or in a script without spaces."""
        spelled = _spelled(value, language)
        if any(UNSPACED.match(word) and word in self._text for word in spelled):
            return True
        if self._keys & {fold(word) for word in _spelled(value, language, FormatPurpose.ORDINAL)}:
            return True
        stems = tuple(map(fold, spelled)) if language in SUFFIXING else ()
        return any(key.startswith(stems) and key not in _words(language) for key in self._keys)

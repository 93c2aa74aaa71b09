"""Turns speech into written sentences by leaving things out: fillers, stutters and false starts. It adds no word."""

import re
from itertools import pairwise

from msgspec.structs import replace

from annotations.narration.mentions import NUMBERS
from annotations.narration.text import PUNCTUATION, bare, ends_clause, ends_sentence, is_identifier, join_words
from annotations.narration.values import Word
from annotations.narration.word_lists import Language

MEANT_TWICE = {"very", "really", "had", "no", "many", "much", "far", "long", "bye", "ha", "dot", "dash", "slash"}
BROKEN_OFF = re.compile(r"(?:\.\.\.|…|—|--?)$")


def tidy_sentences(words: list[Word], language: Language) -> list[list[Word]]:
    """Sentences with what is empty left out. Their case and final punctuation are still as spoken."""
    sentences: list[list[Word]] = [[]]
    words = [replace(word, text=text) for word in words for text in word.text.split()]  # a correction may hold several
    for word in without_slips(without_hesitations(words, language), language):
        sentences[-1].append(word)
        if ends_sentence(word.text):
            sentences.append([])
    tidied = (without_asides(without_repeats(sentence, language), language) for sentence in sentences)
    return [without_trailing_off(sentence, language) for sentence in tidied if sentence]


def without_trailing_off(words: list[Word], language: Language) -> list[Word]:
    """Whisper writes a hesitation as dots: "it is... about ten"."""
    dots = re.compile(r"(?:\.\.\.|…)$")
    return [
        replace(word, text=dots.sub("", word.text))
        if key(word) in language.function_words - language.negations and not following.text[0].isupper()
        else word
        for word, following in pairwise(words)
    ] + words[-1:]


def spoken(words: list[Word]) -> str:
    return join_words(word.text for word in words)


def key(word: Word) -> str:
    return bare(word.text).rstrip("-").lower().replace("’", "'")


def retext(word: Word, text: str) -> Word:
    return replace(word, text=text)


def ending(word: Word) -> str:
    return word.text[len(word.text.rstrip(PUNCTUATION)) :]


def cut(words: list[Word], first: int, last: int, language: Language) -> list[Word]:
    """`words` without words[first:last], and without the commas that only set those off."""
    kept, rest = words[:first], words[last:]
    if kept and not ends_sentence(kept[-1].text):
        runs_on = key(kept[-1]) in language.function_words - {"it", "here", "there", "not", "no", "one"}
        starts_anew = bool(rest) and key(rest[0]) in language.subjects - {"the", "this", "that"}
        if ends_sentence(words[last - 1].text):
            kept[-1] = retext(kept[-1], kept[-1].text.rstrip(",;:") + ending(words[last - 1]))
        elif key(kept[-1]) in language.joiners or (runs_on and not starts_anew):
            kept[-1] = retext(kept[-1], kept[-1].text.rstrip(","))
    return kept + rest


def without_hesitations(words: list[Word], language: Language) -> list[Word]:
    kept: list[Word] = []
    for word in words:
        if key(word) in language.hesitations and not (len(key(word)) > 1 and word.text.isupper()):
            kept[-1:] = cut([*kept[-1:], word], len(kept[-1:]), len(kept[-1:]) + 1, language)
        else:
            kept.append(word)
    return kept


def is_number(word: Word) -> bool:
    return key(word) in NUMBERS or key(word) in ("thousand", "million") or any(c.isdigit() for c in word.text)


def is_negation(word: Word, language: Language) -> bool:
    return key(word) in language.negations or key(word).endswith("n't")


def without_repeats(words: list[Word], language: Language) -> list[Word]:
    """ "the, the list", "we call we call it", "sel- select", and "we should... we have to"."""
    index = 0
    while index < len(words):
        length = next((n for n in range(6, 0, -1) if starts_again(words, index, n, language)), 0)
        words = words[:index] + words[index + length :]
        index += not length
    return words


def starts_again(words: list[Word], index: int, length: int, language: Language) -> bool:
    dropped, rest = words[index : index + length], words[index + length : index + 2 * length]
    if not rest or not key(dropped[0]):
        return False
    if [key(word) for word in dropped] == [key(word) for word in rest]:
        if all(map(is_number, dropped)) or (len(key(dropped[0])) == 1 == length and key(dropped[0]) not in "ai"):
            return False
        if length > 1:
            return True
        if language.repeats_for_effect:
            return key(dropped[0]) in language.function_words
        # "Turn it on, on Monday" and "what it is is" are whole, so a comma after a longer clause keeps both.
        apart = ends_clause(dropped[0].text) and key(dropped[0]) in ("it", "that", "this", "on", "in", "you", "is")
        return key(dropped[0]) not in MEANT_TWICE and not (apart and index > 1)
    if not BROKEN_OFF.search(dropped[-1].text) or any(is_number(w) or is_negation(w, language) for w in dropped):
        return False
    if length == 1 and dropped[0].text.endswith("-"):
        return key(rest[0]).startswith(key(dropped[0]))
    return length <= 4 and key(dropped[0]) == key(rest[0])


def set_off(words: list[Word], index: int, pattern: str) -> int:
    """The number of words from `index` that match the pattern and stand between commas, or 0."""
    if index and not (ends_clause(words[index - 1].text) or ends_sentence(words[index - 1].text)):
        return 0
    for length in range(min(4, len(words) - index), 0, -1):
        run = words[index : index + length]
        if ending(run[-1]) not in ("", "?") and re.fullmatch(pattern, bare(spoken(run)), re.IGNORECASE):
            return length
    return 0


def without_slips(words: list[Word], language: Language) -> list[Word]:
    """ "on line twelve, sorry, line fourteen": only where it is plain which words the correction replaces."""
    index = 1
    while index < len(words):
        length = set_off(words, index, language.repairs)
        if length and index + length < len(words):
            again = words[index + length]
            for first in range(index - 1, max(index - 5, -1), -1):
                if first < index - 1 and ends_sentence(words[first].text):
                    break
                # After a full stop, "Sorry, it is late" is an apology.
                same = key(words[first]) == key(again) and not ends_sentence(words[index - 1].text)
                if same or (is_number(again) and is_number(words[first])):
                    while first and is_number(words[first]) and is_number(words[first - 1]):
                        first -= 1
                    slip, repair = words[first:index], words[index + length : index + length + index - first + 1]
                    negated = [any(is_negation(word, language) for word in run) for run in (slip, repair)]
                    same_unit = [key(w) for w in slip if not is_number(w)] if is_number(again) else []
                    if negated != [True, False] and set(same_unit) <= {key(word) for word in repair}:
                        words, index = words[:first] + words[index + length :], first
                    break
        index += 1
    return words


def without_asides(words: list[Word], language: Language) -> list[Word]:
    while match := re.match(f"(?:{language.openers})(?: |[.!]?$)", spoken(words), re.IGNORECASE):
        words = words[len(match[0].split()) :]
    index = 0
    while index < len(words):
        length = set_off(words, index, language.asides)
        # After a number or a name, "I mean" is a correction that could not be resolved.
        if length and not (index and set_off(words, index, language.repairs)):
            words = cut(words, index, index + length, language)
        else:
            index += 1
    return words


def capitalised(text: str, code: str | None, names: set[str]) -> str:
    first = bare(text.split(" ", 1)[0])
    if not text or is_identifier(first) or first in names:
        return text
    return ("İ" if code == "tr" and text[0] == "i" else text[0].upper()) + text[1:]


def as_sentence(words: list[Word], code: str | None, names: set[str]) -> str:
    text = capitalised(spoken(words).rstrip(",;:、，"), code, names)
    if ends_sentence(text) or BROKEN_OFF.search(text) or code in ("th", "lo", "my", "km"):
        return text
    return text + ("。" if code in ("ja", "zh", "yue") else ".")


def without_lead(words: list[Word], pattern: str) -> list[Word]:
    """Without the first words while they match, as long as something is left to say."""
    while match := re.match(f"(?:{pattern}),? ", spoken(words), re.IGNORECASE):
        rest = words[len(match[0].split()) :]
        if len(rest) < 2:
            break
        words = rest
    return words


def clauses_of(words: list[Word]) -> list[list[Word]]:
    clauses: list[list[Word]] = [[]]
    for word in words:
        if clauses[-1] and ends_clause(clauses[-1][-1].text):
            clauses.append([])
        clauses[-1].append(word)
    return clauses

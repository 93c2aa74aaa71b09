"""Respells what was heard as the screen or the glossary writes it."""


from msgspec.structs import replace

from annotations.narration.terms import screens_during
from annotations.narration.text import PUNCTUATION, ends_sentence, fold, is_identifier
from annotations.narration.values import Reading, TakeScreen, Word


def respell(
    words: list[Word], screens: list[TakeScreen], readings: dict[str, Reading], glossary: list[str]
) -> list[Word]:
    result, index = [], 0
    known = {name: {fold(t): t for t in reversed(r.terms) if is_identifier(t)} for name, r in readings.items()}
    own = {fold(term): term for term in glossary}
    while index < len(words):
        word, length = words[index], 1
        tables = [own, *(known.get(s.id, {}) for s in screens_during(screens, word.start - 3, word.end + 5))]
        for count in range(5, 0, -1):
            run = words[index : index + count]
            key = fold(" ".join(w.text for w in run))
            term = next((table[key] for table in tables if key in table), None)
            if term and not any(ends_sentence(w.text) for w in run[:-1]):
                tail = run[-1].text[len(run[-1].text.rstrip(PUNCTUATION)) :]
                word, length = replace(word, text=term + tail, end=run[-1].end), len(run)
                break
        result.append(word)
        index += length
    return result

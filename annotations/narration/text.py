"""Small things about words that hold in every language."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

# Thai, Lao, Tibetan, Burmese, Khmer, Chinese, Japanese, and their punctuation.
UNSPACED = re.compile("[\u0e00-\u109f\u1780-\u17ff\u3000-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uff9f]")
SENTENCE_END = re.compile(r"(?<!\.\.)[.!?。！？؟।][\"'”’)」]*$")
CLAUSE_END = re.compile(r"(?:[,;:、，；：،—…]|\.\.\.)[\"'”’)」]*$")
ABBREVIATIONS = {"e.g.", "i.e.", "vs.", "mr.", "mrs.", "ms.", "dr.", "z.b."}
PUNCTUATION = ".,;:!?…\"'“”‘’«»()[]{}¿¡。、，！？；：「」،؟।—"
PARTS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\d_A-Za-z]+")


def join_words(texts: Iterable[str]) -> str:
    """Words as running text, with no spaces in scripts that use none."""
    pieces: list[str] = []
    for text in filter(None, texts):
        if pieces and not (UNSPACED.match(pieces[-1][-1]) or UNSPACED.match(text[0])):
            pieces.append(" ")
        pieces.append(text)
    return "".join(pieces)


def ends_sentence(text: str) -> bool:
    return bool(SENTENCE_END.search(text)) and text.lower() not in ABBREVIATIONS


def ends_clause(text: str) -> bool:
    return bool(CLAUSE_END.search(text))


def bare(text: str) -> str:
    """A word without the punctuation around it."""
    return text.strip(PUNCTUATION)


def unaccented(text: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFKD", text.replace("ı", "i")) if not unicodedata.combining(c))


@lru_cache(maxsize=50_000)
def parts(text: str) -> tuple[str, ...]:
    """The plain lower-case words and numbers in a word or identifier: `getHTTPUrl2` gives get, http, url, 2."""
    text = re.sub(r"(?<=\d)[,.](?=\d{3}\b)|['’]", "", unaccented(text))
    return tuple(part.casefold() for part in PARTS.findall(text))


def fold(text: str) -> str:
    """Letters and digits alone, without case or accents."""
    return "".join(parts(text))


def is_identifier(text: str) -> bool:
    """Whether a word's case or inner signs show that it is a name in a program."""
    return bool(re.search(r"[a-z][A-Z]|[A-Z]{2}[a-z]{2}|[^\W_]_+[^\W_]|[^\W\d]{2}\.[^\W\d]{2}|[^\W\d]\d", text))


def shortened(text: str, length: int) -> str:
    """At most `length` characters, cut between words where that leaves enough."""
    if len(text) <= length:
        return text
    whole_words = text[:length].rpartition(" ")[0]
    return (whole_words if len(whole_words) > length / 2 else text[: length - 1]).rstrip(" .,;:=…") + "…"


def bare_end(text: str) -> str:
    return text.rstrip(".,;:。、， " + ("" if "¡" in text else "!"))

"""Drafting a key and a when-to-open line for each section of a file, from its own words."""

import math
import re
from collections import Counter
from itertools import groupby

from optionos.harness.anchors.outline import Outline
from optionos.harness.anchors.rules import fold, lower
from optionos.harness.anchors.sections import Section
from optionos.harness.anchors.words import ADDRESS, IS_UNSPACED, stems, stems_of, words

SLUG_WORDS = 4
SLUG_LENGTH = 32
JOINERS = {"a", "an", "and", "for", "in", "of", "or", "the", "this", "to", "ve", "via", "with", "your"}
CUES = 4
CUE_WORDS = 3
CUES_LENGTH = 60
# An opening sentence that states its condition before its only comma.
CONDITION = re.compile(r"((?:When|Whenever|Before|After|If|While) [^,:;.]{10,90}),[^,]*?(?:[.:] |$)")
NUMBERING = re.compile(r"^(?:\d+[.)])+\d*\s*")
MARKUP = re.compile(r"\]\([^()\n]*\)|</?[A-Za-z][^<>\n]*>|\[#[^\[\]\n]*\]")
LETTERS = r"[^\W\u3040-\u9fff]+"
TOKEN = re.compile(
    rf"`[^`\n]+`|[\u30a0-\u30ff\u3400-\u9fff]+|{LETTERS}(?:[-./'’]{LETTERS})*|\n(?=[ \t]*(?:[-*+|\n]|\d+[.)]))|\S"
)
NAME = re.compile(r"`(?=.*[^\W\d])[\w./@$!()-]{3,}`")
# Common in any rules file, so they tell nothing about one rule.
GENERIC = stems_of(
    "add allow already available avoid being below best better both change check contain create default detail ensure "
    "especially example existing false first follow go good help important include keep learn look making new none "
    "note often optional part perform possible provide read recommended remember required right run same set simple "
    "sometimes source sure true two usual way well work write yet"
)


def slug(text: str) -> str:
    """A few words that are safe to type in a shell. They keep their own letters."""
    turkish = bool(re.search("[ıİğĞşŞ]", text))
    every = [lower(word.replace("I", "ı") if turkish else word) for word in words(re.sub("['’]", "", text))]
    chosen = ([word for word in every if word not in JOINERS] or every)[:SLUG_WORDS]
    while len(chosen) > 1 and len("-".join(chosen)) > SLUG_LENGTH:
        chosen.pop()
    return "-".join(chosen)[:SLUG_LENGTH]


def title_slug(title: str) -> str:
    title = NUMBERING.sub("", MARKUP.sub(" ", title))
    return slug(re.split("[(（—]", title)[0]) or slug(title)


def prose(text: str) -> str:
    outline = Outline(text)
    edges = [0, *(edge for span in outline.hidden for edge in span), len(outline.text)]
    return "\n".join(outline.text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))


def is_telling(token: str) -> bool:
    if not 1 < len(token) <= SLUG_LENGTH or (token[0] == "`" and not NAME.fullmatch(token)):
        return False
    is_small_talk = token.endswith(("ly", "n't", "n’t", "'re", "'ll")) or not any(map(str.isalpha, token))
    return not is_small_talk and not stems_of(token) <= GENERIC


def phrases(text: str) -> list[str]:
    """Runs of telling words, such as "release profile". A name in code stands by itself."""
    found: list[str] = []
    tokens = TOKEN.findall(ADDRESS.sub(";", MARKUP.sub(";", text)))
    for (telling, alone), run in groupby(tokens, lambda t: (is_telling(t), t[0] == "`" or bool(IS_UNSPACED(t)))):
        members = list(run)
        if telling:
            found += members if alone else [" ".join(members[-CUE_WORDS:])]
    return list(dict.fromkeys(found))


def cues(sections: list[Section]) -> dict[Section, list[str]]:
    """For each section, the phrases whose words it uses much, and early, and the other sections little."""
    counts = {section: Counter(stem for word in words(section.text) for stem in stems(word)) for section in sections}
    spread = Counter(stem for count in counts.values() for stem in count)
    chosen = {}
    for section in sections:
        weights = {
            stem: (1 + math.log(count)) * math.log(1 + len(sections) / spread[stem])
            for stem, count in counts[section].items()
        }
        chosen[section] = best_phrases(phrases(prose(section.text))[:200], weights, stems_of(section.title) | GENERIC)
    return chosen


def best_phrases(candidates: list[str], weights: dict[str, float], said: set[str]) -> list[str]:
    """Each in turn is the one that adds most to what has been said."""
    parts = {phrase: stems_of(phrase) for phrase in candidates}
    chosen: list[str] = []
    while len(chosen) < CUES and len(", ".join(chosen)) < CUES_LENGTH:
        worth = {
            phrase: math.fsum(weights.get(stem, 0) for stem in parts[phrase] - said)
            / len(parts[phrase]) ** 0.75
            / (1 + place / len(candidates) / 2)
            for place, phrase in enumerate(candidates)
        }
        if not any(worth.values()):
            break
        chosen.append(max(worth, key=worth.__getitem__))
        said = said | parts[chosen[-1]]
    return chosen


def when_to_open(section: Section, cue_phrases: list[str]) -> str:
    """The author's title, then the condition that the text opens with or else its key phrases."""
    opening = " ".join(section.text[:1000].split())
    condition = CONDITION.match(opening if "\n- " in section.text.strip() else opening.removeprefix("- "))
    hint = condition[1] if condition and not MARKUP.search(condition[1]) else ", ".join(cue_phrases)
    return " — ".join(filter(None, [section.title, hint])) if section.title or condition else f"About {hint or 'this'}"


def wanted_name(section: Section, cue_phrases: list[str]) -> str:
    first = slug(" ".join(cue_phrases[:1]))
    return title_slug(section.title) or (first if "-" in first else slug(" ".join(cue_phrases[:2])))


def free_name(wanted: str, context: str, uses: Counter[str]) -> str:
    """The wanted name, qualified as little as sets it apart from those in use. It joins them."""
    if uses[fold(wanted)] and context not in ("", wanted):
        wanted = f"{context}-{wanted}"
    uses[fold(wanted)] += 1
    return wanted if uses[fold(wanted)] == 1 else free_name(f"{wanted}-{uses[fold(wanted)]}", "", uses)

"""Ranking rules for a task by the words they share (BM25), with headings counting for more than bodies."""

import math
from collections import Counter, defaultdict
from typing import NamedTuple

from optionos.harness.anchors.rules import Rule
from optionos.harness.anchors.words import stems, stems_of, words

HEADING_WEIGHT = 3
SATURATION = 1.2
LENGTH_PENALTY = 0.6
SHARED_START = 4  # Stems that begin alike are taken as kin, which stands in for a stemmer in most languages.
TOPIC_WEIGHT = 0.5
# Tasks and rules name the everyday topics of programming in different words: "bump a package" is about dependencies.
TOPICS = [
    stems_of(topic)
    for topic in (
        "dependency package library install upgrade bump lockfile",
        "database db sql schema migration column",
        "documentation docs readme docstring",
        "lint linter format formatter style",
        "git commit branch merge rebase push",
        "pr pull review",
        "release publish deploy ship production",
        "error exception failure crash",
        "security secret credential password auth",
        "performance slow fast speed benchmark",
        "async concurrency thread parallel",
        "ui frontend component css",
        "api endpoint route",
        "config configuration setting option",
        "translation locale i18n language",
    )
]


class Match(NamedTuple):
    rule: Rule
    score: float
    words: list[str]


class Index:
    def __init__(self, rules: list[Rule]) -> None:
        self.counts: dict[str, Counter[int]] = defaultdict(Counter)
        self.size = len(rules)
        lengths = []
        for number, rule in enumerate(rules):
            heading = " ".join([rule.key.split(":", 1)[-1], *rule.moments, rule.when])
            written = Counter(words(heading) * HEADING_WEIGHT + words(rule.body))
            length = 0
            for word, count in written.items():
                for stem in stems(word):
                    self.counts[stem][number] += count
                    length += count
            lengths.append(length)
        usual = sum(lengths) / len(rules) or 1
        self.damping = [SATURATION * (1 - LENGTH_PENALTY + LENGTH_PENALTY * length / usual) for length in lengths]
        self.by_start = defaultdict(list)
        for stem in self.counts:
            self.by_start[stem[:SHARED_START]].append(stem)

    def scores(self, stem: str) -> dict[int, float]:
        """How strongly each rule speaks of this stem or its kin."""
        counts: dict[int, float] = defaultdict(float)
        likeness: dict[int, float] = defaultdict(float)
        for other in self.by_start.get(stem[:SHARED_START], []):
            shared = max(n for n in range(len(stem) + 1) if other.startswith(stem[:n]))
            alike = shared * shared / (len(stem) * len(other))
            if alike > 1 / 3:
                for number, count in self.counts[other].items():
                    counts[number] += count * alike
                    likeness[number] = max(likeness[number], alike)
        spread = sum(likeness.values())
        rarity = math.log(1 + (self.size - spread + 0.5) / (spread + 0.5))
        return {n: rarity * likeness[n] * count / (count + self.damping[n]) for n, count in counts.items()}


def rank(rules: list[Rule], task: str, limit: int) -> list[Match]:
    """The best matches first. A rule that shares no word or topic with the task is left out."""
    if not rules:
        return []
    index = Index(rules)
    totals: dict[int, float] = defaultdict(float)
    matched: dict[int, list[str]] = defaultdict(list)
    asked = {stem: word for word in words(task) for stem in stems(word)}
    for stem, word in asked.items():
        scores = index.scores(stem)
        for related in {other for topic in TOPICS if stem in topic for other in topic} - asked.keys():
            for number, score in index.scores(related).items():
                scores[number] = max(scores.get(number, 0), score * TOPIC_WEIGHT)
        for number, score in scores.items():
            totals[number] += score
            matched[number].append(stem if stem in word and not word.isascii() and len(stem) == 2 else word)
    best = sorted(totals, key=lambda number: (-totals[number], number))[:limit]
    return [Match(rules[number], totals[number], list(dict.fromkeys(matched[number]))) for number in best]

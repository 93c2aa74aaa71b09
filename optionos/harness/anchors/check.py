"""Everything that would keep an agent from finding a rule."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from optionos.harness import files
from optionos.harness.anchors import projection
from optionos.harness.anchors.rulebook import Rulebook, load
from optionos.harness.anchors.rules import Problem, Rule, RuleFile, lower

KEY_LIKE = re.compile(r"\[(?:#[^\[\]:]+:[^\[\]]+|\w+:[\w-]+)\](?!\()")
SUGGESTIONS = 50  # each one compares a key with every other


def check(root: Path) -> list[Problem]:
    return problems_of(root, load(root))


def problems_of(root: Path, book: Rulebook) -> list[Problem]:
    found = [*book.problems, *duplicates(book.rules), *broken_references(book, book.rules)]
    for file in book.files:
        found += miswritten_headings(book, file)
    return sorted(found, key=lambda problem: (problem.own, problem.file, problem.line)) + stale_projection(root, book)


def duplicates(rules: Iterable[Rule]) -> Iterator[Problem]:
    homes: dict[str, Rule] = {}
    for rule in rules:
        first = homes.setdefault(lower(rule.key), rule)
        if first is not rule:
            message = f"duplicate key {rule.key}, first at {first.file}:{first.line}. Rename or merge one of them."
            yield Problem("duplicate-key", rule.file, rule.line, message, rule.own)


def broken_references(book: Rulebook, rules: Iterable[Rule]) -> Iterator[Problem]:
    reasons: dict[str, str] = {}
    for rule in rules:
        for key, line in rule.references:
            targets = book.find(key)
            if not targets:
                if key not in reasons:
                    reasons[key] = book.unknown(key) if len(reasons) < SUGGESTIONS else f"No rule {key}."
                yield Problem("broken-reference", rule.file, line, f"broken reference. {reasons[key]}", rule.own)
            elif not rule.own and all(target.own for target in targets):
                message = f"broken reference in other clones: {key} is your own rule. Move it into the repository."
                yield Problem("broken-reference", rule.file, line, message)


def miswritten_headings(book: Rulebook, file: RuleFile) -> Iterator[Problem]:
    """Lines that were meant to start a rule, and a file that starts none."""
    explained = bool(file.unclosed) or file.text.isspace() or file.name.lower().endswith("/readme.md")
    for mark in file.marks:
        if mark["key"]:
            explained = True
            continue
        start = mark.start() + 1 if mark["hashes"] else file.text.rfind("\n", 0, mark.start()) + 1
        line = file.rest_of_line(start)
        attempt = KEY_LIKE.search(line) if mark["hashes"] else KEY_LIKE.match(line)
        if attempt and not book.find(attempt[0]):
            explained = True
            message = "this heading starts no rule. Write it as `## [#rule:one-word] When to open it`."
            yield Problem("not-a-rule", file.name, file.line_at(start), message, file.own)
    if not explained:
        command = f"optionos anchor adopt {file.name}{' --own' if file.own else ''}"
        yield Problem(
            "not-a-rule", file.name, 1, f"this file holds no rule for an agent to open. Run `{command}`.", file.own
        )


def stale_projection(root: Path, book: Rulebook) -> list[Problem]:
    path = root / projection.AGENTS
    try:
        if projection.matches(root, book):
            return []
    except files.BadFile as error:
        return [Problem("stale-projection", projection.AGENTS, error.line, error.cause)]
    text = files.read_exact(path) or ""
    span = files.block_span(text, projection.BLOCK, path)
    line = text.count("\n", 0, span[0]) + 1 if span else 1
    state = "stale projection: the rules have changed" if span else "the projection (the list of rules) is missing"
    return [Problem("stale-projection", projection.AGENTS, line, f"{state}. Run `optionos anchor sync`.")]

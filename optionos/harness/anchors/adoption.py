"""Turning an existing rules file into anchored rules. Headings gain a key; every other line is kept as it is."""

import os
import re
from collections import Counter
from itertools import takewhile
from pathlib import Path

from optionos.errors import UserError
from optionos.harness import files
from optionos.harness.anchors import projection
from optionos.harness.anchors.drafting import cues, free_name, slug, title_slug, wanted_name, when_to_open
from optionos.harness.anchors.folders import REPOSITORY_RULES, own_folder, read_rules_text
from optionos.harness.anchors.outline import Outline
from optionos.harness.anchors.rulebook import Rulebook, load
from optionos.harness.anchors.rules import Rule, RuleFile, fold
from optionos.harness.anchors.sections import Section, divide, says_something
from optionos.paths import make_data_home

FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(?=[\w-]+:)(?:.*\n){1,60}?---[ \t]*$\n?", re.MULTILINE)
BLOCK_NAME = re.compile(r"<!-- optionos:([\w-]+):begin -->")
IMPORT = re.compile(r"^@\S*[./]\S+[ \t]*$", re.MULTILINE)
POINTER = "The rules that stood here are listed in"
POINTER_LINE = re.compile(rf"^{POINTER} @\S+$", re.MULTILINE)
NESTED_FILES = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")


def anchor(text: str, name: str, taken: set[str], scope: str = "") -> str:
    """`text` with each section made a rule. `taken` holds the folded names that keys may not have."""
    front = front_matter(text)
    outline = Outline(text[len(front) :])
    sections = divide(outline)
    uses = Counter([*taken, *(fold(section.key.split(":", 1)[-1]) for section in sections if section.key)])
    new = [section for section in sections if section.needs_anchor]
    cue_phrases = cues(new)
    always = setting(front, "alwaysApply").lower() == "true"
    globs = "" if always else setting(front, "globs") or setting(front, "paths") or setting(front, "applyTo")
    labels = ["[required]"] if always and not scope else []
    where = " ".join(filter(None, [scope, globs]))
    parents = {section.parent for section in sections}
    keys: dict[Section, str] = {}
    parts, position = [front], 1
    for section in new:
        context = title_slug(section.parent.title) if section.parent else name
        wanted = name if section.is_lead else wanted_name(section, cue_phrases[section]) or name
        keys[section] = f"rule:{free_name(wanted, context, uses)}"
        groups = [title_slug(group.title) for group in (section.parent, section) if group and group in parents]
        tags = [*labels, *(f"[@{moment}]" for moment in dict.fromkeys(groups) if moment)]
        when = when_to_open(section, cue_phrases[section]) + (f" (in {where})" if where else "")
        heading = " ".join(["#" * section.level, f"[#{keys[section]}]", *tags, when])
        above = section.parent
        while above and above not in keys:
            above = above.parent
        if above:  # what it says before its subsections holds for them too
            heading += f"\nPart of [#{keys[above]}]."
        before = outline.text[position : section.start]
        if section.start == section.body_start:
            heading = ("\n" if before[-2:].strip() else "") + heading + "\n"
        parts += [before, heading]
        position = section.body_start
    return "".join([*parts, outline.text[position:]]).rstrip("\n") + "\n"


def front_matter(text: str) -> str:
    match = FRONT_MATTER.match(text)
    return match[0] if match else ""


def setting(front: str, name: str) -> str:
    """One value of a Cursor, Claude Code or Copilot front matter. Cursor's is often not valid YAML."""
    match = re.search(rf"^{name}:(.*(?:\n[ \t]*- .*)*)", front, re.MULTILINE)
    values = re.split(r"\n[ \t]*- ", match[1].strip(" []")) if match else []
    return ", ".join(filter(None, (re.sub("[\"']", "", value).strip() for value in values)))


def adopt_file(root: Path, source: Path, name: str | None = None, own: bool = False, move: bool = False) -> list[Rule]:
    """Writes the anchored copy of `source`, and returns its rules. One in the rules folder is anchored where it is."""
    if not source.exists() and (root / source).exists():
        source = root / source
    text = POINTER_LINE.sub("", split_off_blocks(source)[0])
    if not says_something(IMPORT.sub("", text[len(front_matter(text)) :])):
        raise UserError(f"{source} holds no text to adopt.")
    if not own and ".local." in source.name.lower():
        raise UserError(f"{source} is private, and {REPOSITORY_RULES} gets committed. Adopt it with --own.")
    folder = (own_folder() if own else root / REPOSITORY_RULES).resolve()
    place = source.parent.resolve() / source.name
    in_place = place.is_relative_to(folder) and place.suffix.lower() == ".md"
    if move and not source.resolve().is_relative_to(root):
        raise UserError(f"{source} is outside the repository, so --move will not change it. Leave --move out.")
    scope = "" if own else scope_of(place, root)
    name = slug(name.removesuffix(".md") if name else f"{Path(scope).name} {place.stem}")
    if not name:
        raise UserError("The new file needs a name with a letter or digit in it. Give one with --name.")
    target = place if in_place else folder / f"{name}.md"
    shown = f"{folder if own else REPOSITORY_RULES}/{target.relative_to(folder).as_posix()}"
    others = {fold(rule.key): rule for rule in load(root).rules if rule.file != shown and (own or not rule.own)}
    anchored = anchor(text, name, {key.split(":", 1)[-1] for key in others}, scope)
    rules = Rulebook([RuleFile(anchored, shown, own)], []).rules
    if not rules:
        raise UserError(f"{source} holds only a title and comments, so there is nothing to adopt.")
    if home := next((others[fold(rule.key)] for rule in rules if fold(rule.key) in others), None):
        raise UserError(f"{source} holds {home.key}, which is at {home.file}:{home.line} already. Rename one of them.")
    if in_place or not target.exists():
        if own:
            make_data_home()
        write_like(target, anchored)
    elif read_source(target) != anchored:
        raise UserError(f"{shown} exists and differs. Delete it to adopt afresh, or choose another with --name.")
    if move:
        projection.sync(root)
        if not in_place:
            leave_pointer(source.resolve(), root)
    return rules


def read_source(source: Path) -> str:
    if not source.is_file():
        raise UserError(f"{source} is not a file. Name a rules file, such as AGENTS.md or CLAUDE.md.")
    try:
        return Outline(read_rules_text(str(source))).text[1:]
    except ValueError as error:
        raise UserError(f"{source} cannot be read: {error}") from None


def split_off_blocks(source: Path) -> tuple[str, list[str]]:
    """The user's own text, and the blocks that the harness wrote into it."""
    text, blocks = read_source(source), []
    for name in dict.fromkeys(BLOCK_NAME.findall(text)):
        if span := files.block_span(text, name, source):
            blocks.append(text[span[0] : span[1]])
            text = files.without_block(text, name, source) or ""
    return text, blocks


def write_like(path: Path, text: str) -> None:
    """Keeps the line ends of the file that is replaced."""
    newline = "\r\n" if "\r\n" in (files.read_exact(path) or "") else "\n"
    files.write_atomic(path, text.replace("\n", newline).encode())


def scope_of(source: Path, root: Path) -> str:
    """The folder that a nested file speaks for: web/ for web/AGENTS.md and for web/.cursor/rules/style.mdc."""
    parts = source.relative_to(root).parts if source.is_relative_to(root) else ()
    folders = list(takewhile(lambda part: not part.startswith("."), parts[:-1]))
    is_scoped = source.name in NESTED_FILES or len(folders) < len(parts) - 1
    return "".join(f"{folder}/" for folder in folders) if is_scoped else ""


def leave_pointer(source: Path, root: Path) -> None:
    """Keeps only what a client acts on: front matter, imports of other files and the harness's own blocks."""
    text, blocks = split_off_blocks(source)
    rest = Outline(text)
    imports = [match[0] for match in IMPORT.finditer(rest.text) if not rest.is_hidden(match.start())]
    is_index = source.samefile(root / projection.AGENTS)
    if not is_index:  # the import that `install` wrote goes at `uninstall`, so the pointer takes its place
        blocks = [block for block in blocks if not block.startswith(files.markers("harness")[0])]
    kept = [front_matter(text), *imports, *blocks]
    link = "@" + Path(os.path.relpath(root / projection.AGENTS, source.parent)).as_posix()
    if not is_index and not any(link in part.replace("@./", "@") for part in kept):
        kept.append(f"{POINTER} {link}")
    write_like(source, "\n\n".join(part.strip() for part in kept if part) + "\n")

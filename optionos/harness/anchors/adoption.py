"""Turning an existing rules file into anchored rules. Headings gain a key; every other line is kept as it is."""

import os
import re
from pathlib import Path

from optionos.errors import UserError
from optionos.harness import files
from optionos.harness.anchors import projection
from optionos.harness.anchors.drafting import cues, free_name, slug, title_slug, wanted_name, when_to_open
from optionos.harness.anchors.folders import REPOSITORY_RULES, own_folder, read_rules_text
from optionos.harness.anchors.outline import Outline
from optionos.harness.anchors.rulebook import Rulebook, load
from optionos.harness.anchors.rules import Rule, RuleFile, fold
from optionos.harness.anchors.sections import Section, divide
from optionos.paths import make_data_home

FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(?=[\w-]+:)(?:.*\n){1,60}?---[ \t]*$\n?", re.MULTILINE)
OUR_BLOCKS = re.compile(r"^<!-- optionos:([\w-]+):begin -->$.*?^<!-- optionos:\1:end -->$\n?", re.MULTILINE | re.DOTALL)
IMPORT = re.compile(r"^@\S*[./]\S+[ \t]*$", re.MULTILINE)
POINTER = "The rules that stood here are listed in @AGENTS.md"


def anchor(text: str, name: str, taken: set[str]) -> str:
    """`text` with each section made a rule. `taken` holds the folded names that keys may not have."""
    front = front_matter(text)
    outline = Outline(text[len(front) :])
    sections = divide(outline)
    taken = taken | {fold(section.key.split(":", 1)[-1]) for section in sections if section.key}
    new = [section for section in sections if section.needs_anchor]
    cue_phrases = cues(new)
    labels = ["[required]"] if setting(front, "alwaysApply").lower() == "true" else []
    globs = "" if labels else setting(front, "globs") or setting(front, "paths") or setting(front, "applyTo")
    parents = {section.parent for section in sections}
    keys: dict[Section, str] = {}
    parts, position = [front], 1
    for section in new:
        context = title_slug(section.parent.title) if section.parent else name
        wanted = wanted_name(section, cue_phrases[section]) or name
        keys[section] = f"rule:{free_name(wanted, context, taken)}"
        groups = [title_slug(group.title) for group in (section.parent, section) if group and group in parents]
        tags = [*labels, *(f"[@{moment}]" for moment in dict.fromkeys(groups) if moment)]
        when = when_to_open(section, cue_phrases[section]) + (f" (in {globs})" if globs else "")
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
    """Writes the anchored copy of `source` and returns its rules. No other rules file is ever overwritten."""
    if not source.exists() and (root / source).exists():
        source = root / source
    original = read_source(source)
    place = Path(os.path.abspath(source.parent.resolve() / source.name))
    folder = own_folder() if own else root / REPOSITORY_RULES
    if move and (not source.resolve().is_relative_to(root) or source.resolve().is_relative_to(folder.resolve())):
        raise UserError(f"--move only takes text out of the repository's own files, not {source}. Leave it out.")
    if not own and ".local." in source.name.lower():
        raise UserError(f"{source} is private, and {REPOSITORY_RULES} gets committed. Adopt it with --own.")
    name = slug(name.removesuffix(".md")) if name else name_for(place, root)
    if not name:
        raise UserError("The new file needs a name with a letter or digit in it. Give one with --name.")
    target = folder / f"{name}.md"
    shown = str(target) if own else f"{REPOSITORY_RULES}/{target.name}"
    others = (rule for rule in load(root).rules if rule.file != shown and (own or not rule.own))
    text = OUR_BLOCKS.sub("", original).replace(POINTER, "")
    anchored = anchor(text, name, {fold(rule.key.split(":", 1)[-1]) for rule in others})
    rules = Rulebook([RuleFile(anchored, shown, own)], []).rules
    if not rules:
        raise UserError(f"{source} holds no text to adopt.")
    existing = files.read_exact(target)
    if existing is None:
        if own:
            make_data_home()
        files.write_atomic(target, anchored.encode())
    elif existing.replace("\r\n", "\n") != anchored:
        raise UserError(f"{shown} exists and differs. Delete it to adopt afresh, or choose another with --name.")
    if move:
        projection.sync(root)
        leave_pointer(source, root)
    return rules


def read_source(source: Path) -> str:
    if not source.is_file():
        raise UserError(f"{source} is not a file. Name a rules file, such as AGENTS.md or CLAUDE.md.")
    try:
        return Outline(read_rules_text(str(source))).text[1:]
    except ValueError as error:
        raise UserError(f"{source} cannot be read: {error}") from None


def name_for(source: Path, root: Path) -> str:
    """A file's stem, after its package's folder if it has one: web/AGENTS.md gives web-agents."""
    folders = source.parent.relative_to(root).parts if source.is_relative_to(root) else ()
    visible = [part for part in folders if not part.startswith(".") and part != "rules"]
    return slug(" ".join([*visible[-1:], source.stem]))


def leave_pointer(source: Path, root: Path) -> None:
    """Keeps only what a client acts on: front matter, imports of other files and the harness's own blocks."""
    text = read_source(source)
    rest = Outline(OUR_BLOCKS.sub("", text))
    imports = [match[0] for match in IMPORT.finditer(rest.text) if not rest.is_hidden(match.start())]
    kept = [front_matter(text), *imports, *(match[0] for match in OUR_BLOCKS.finditer(text))]
    if not source.samefile(root / projection.AGENTS) and not any("@AGENTS.md" in part for part in kept):
        kept.append(POINTER)
    files.write_atomic(source, ("\n\n".join(part.strip() for part in kept if part) + "\n").encode())

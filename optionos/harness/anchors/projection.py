"""The routing projection: the index of a repository's rules, in a marked block of its AGENTS.md."""

from collections.abc import Iterable
from pathlib import Path

from optionos.errors import UserError
from optionos.harness import files
from optionos.harness.anchors.rulebook import Rulebook, load
from optionos.harness.anchors.rules import Rule

BLOCK = "anchors"
AGENTS = "AGENTS.md"
CODEX_LIMIT = 32 * 1024
INTRODUCTION = """\
## Rules

Before you start, and at each new stage, open the rules that apply, and always those marked required:
`optionos anchor get KEY...` (leave out the brackets and #) or `optionos anchor get @MOMENT`.
`optionos anchor route "the task"` finds them. They live in `.context/rules/`; `optionos anchor sync` writes this list.
"""


def index(rules: Iterable[Rule]) -> str:
    return "\n".join(f"- {rule.entry}" for rule in rules)


def content_of(book: Rulebook) -> str | None:
    """AGENTS.md is committed, so the user's own rules stay out of it."""
    lines = index(rule for rule in book.rules if not rule.own)
    return f"{INTRODUCTION}\n{lines}" if lines else None


def content(root: Path) -> str | None:
    return content_of(load(root))


def own_index(book: Rulebook) -> str:
    return index(rule for rule in book.rules if rule.own)


def sync(root: Path) -> bool:
    """Brings the block up to date, and says whether that changed anything."""
    book = load(root)
    for problem in book.problems:
        if not problem.own:
            raise UserError(f"{problem} ({AGENTS} is unchanged, as the list would lack those rules.)")
    text = content_of(book)
    files.target_inside(root / AGENTS, root)
    return files.put_block(root / AGENTS, BLOCK, text) if text else remove(root)


def remove(root: Path) -> bool:
    return files.remove_block(root / AGENTS, BLOCK)


def matches(root: Path, book: Rulebook) -> bool:
    """Blank lines and spacing do not count, as Markdown formatters change them."""
    return (files.read_block(root / AGENTS, BLOCK) or "").split() == (content_of(book) or "").split()


def is_stale(root: Path) -> bool:
    return not matches(root, load(root))


def size_warning(root: Path) -> str | None:
    text = files.read_exact(root / AGENTS) or ""
    span = files.block_span(text, BLOCK, root / AGENTS)
    if span and len(text[: span[1]].encode()) > CODEX_LIMIT:
        return (
            f"the list ends beyond the first 32 KiB of {AGENTS}, which is all that Codex reads by default. "
            "Shorten the file (`optionos anchor adopt AGENTS.md --move`), or move the block to its top."
        )
    return None

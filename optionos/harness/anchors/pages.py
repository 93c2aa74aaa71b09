"""Rules as an agent reads them, in pieces that its client shows whole."""

from collections.abc import Iterable

from optionos.errors import UserError
from optionos.harness.anchors.rules import Rule

# Claude Code shows its model 30,000 characters of a command's output, and Codex about 40,000 bytes.
PAGE_BYTES = 24_000


def render(rules: Iterable[Rule]) -> str:
    return "\n".join(f"## {rule.entry}\n{rule.file}:{rule.line}\n\n{rule.body}".rstrip() + "\n" for rule in rules)


def paginate(text: str, limit: int = PAGE_BYTES) -> list[str]:
    """Pieces of at most `limit` bytes that join to `text`, cut between rules where that wastes little."""
    data = text.encode(errors="replace")
    pages, start = [], 0
    while len(data) - start > limit:
        end = start + limit
        for gap in (b"\n## [#", b"\n", b" "):
            if (cut := data.rfind(gap, start + limit // 2, end)) >= 0:
                end = cut + 1
                break
        while data[end] & 0xC0 == 0x80:  # inside a character
            end -= 1
        pages.append(data[start:end].decode())
        start = end
    return [*pages, data[start:].decode()]


def page(rules: Iterable[Rule], names: Iterable[str], number: int = 1) -> str:
    """One page of what `anchor get NAMES` opens, ending in the command for the next."""
    pages = paginate(render(rules))
    if not 1 <= number <= len(pages):
        raise UserError(f"There is no page {number}: these rules end on page {len(pages)}.")
    if len(pages) == 1:
        return pages[0]
    import shlex

    command = shlex.join(["optionos", "anchor", "get", *names, "--page", str(number + 1)])
    more = f"The rules go on: run `{command}`" if number < len(pages) else "This is the last."
    return f"{pages[number - 1].rstrip()}\n\n[Page {number} of {len(pages)}. {more}]\n"

"""A Markdown text's headings and the stretches that hide them: code fences and comments.

A full parser takes longer to import than `anchor get` may run, so this looks only at the lines that matter.
"""

import re

LABEL = r"\[[^\[\]\n]+\]"
KEY = r"(?!\d+\])[^\s\[\],]+"  # [#123] is an issue's number
GAP = r"[^\S\n]*"  # keyboards also type no-break and ideographic spaces
LINE = re.compile(
    r"\n(?=[-#`~=<>*+\d \t])(?:"
    rf" {{0,3}}(?P<hashes>#{{1,6}})(?:{GAP}(?:\[[^#\[\]\n]+\]{GAP})*\[#(?P<key>{KEY})\](?!\()|(?!\S))"
    r"|(?P<indent>[ \t>]*(?:(?:[-*+]|\d+[.)])[ \t]+)?)(?P<fence>```+(?=[^`\n]*$)|~~~+)"
    r"| {0,3}(?:(?P<comment><!--)|(?P<underline>===+|---+)[ \t]*$))",
    re.MULTILINE,
)
STRIDE = 4096


class Heading:
    def __init__(self, start: int, end: int, level: int, title: str, key: str | None = None) -> None:
        self.start, self.end, self.level, self.title, self.key = start, end, level, title, key


class Outline:
    """Positions count in `self.text`, which starts with an added line end so that every line follows one."""

    def __init__(self, text: str) -> None:
        self.text = text = "\n" + (text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text)
        self.marks: list[re.Match[str]] = []  # headings, and underlines that may make one
        self.hidden: list[tuple[int, int]] = []
        self.fences: list[tuple[int, int]] = []  # those of them that are closed code fences
        self.unclosed: int | None = None
        self._lines_before = [0]
        opener = None
        comment_end = 0
        for match in LINE.finditer(text):
            kind = match.lastgroup
            if opener:
                if kind == "fence" and self._closes(opener, match):
                    self.fences.append((opener.start(), match.end()))
                    self.hidden.append(self.fences[-1])
                    opener = None
            elif comment_end and match.start() < comment_end:
                continue
            elif kind == "fence":
                opener = match
            elif kind == "comment":
                comment_end = text.find("-->", match.start())
                if comment_end < 0:
                    opener = match
                    break
                self.hidden.append((match.start(), comment_end))
            else:
                self.marks.append(match)
        if opener:
            self.unclosed = opener.start() + 1
            self.hidden.append((opener.start(), len(text)))

    def _closes(self, opener: re.Match[str], match: re.Match[str]) -> bool:
        indent = match["indent"]
        return (
            match["fence"].startswith(opener["fence"])
            and len(indent) < len(opener["indent"]) + 4
            and not indent.strip(" \t>" if ">" in opener["indent"] else " \t")
            and not self.rest_of_line(match.end()).strip()
        )

    def rest_of_line(self, position: int) -> str:
        end = self.text.find("\n", position)
        return self.text[position : end if end >= 0 else None]

    def heading(self, mark: re.Match[str]) -> Heading | None:
        if mark["hashes"]:
            rest = self.rest_of_line(mark.end("hashes"))
            title = rest.strip()
            if title.rstrip("#").endswith(" "):
                title = title.rstrip("#").rstrip()
            return Heading(mark.start() + 1, mark.end("hashes") + len(rest), len(mark["hashes"]), title, mark["key"])
        # People also draw a line under a rule's last words, and those must stay in its body.
        start = self.text.rfind("\n", 0, mark.start()) + 1
        title = self.text[start : mark.start()].rstrip()
        stands_alone = start == 1 or self.text[start - 2 : start] == "\n\n"
        if stands_alone and title[:1].isalnum() and title[-1] not in ".!:;。" and mark["underline"] != "---":
            return Heading(start, mark.end(), 1 if mark["underline"][0] == "=" else 2, title)
        return None

    def headings(self) -> list[Heading]:
        return [heading for mark in self.marks if (heading := self.heading(mark))]

    def is_hidden(self, position: int) -> bool:
        from bisect import bisect

        index = bisect(self.hidden, (position, len(self.text)))
        return index > 0 and position < self.hidden[index - 1][1]

    def line_at(self, position: int) -> int:
        counts, block = self._lines_before, position // STRIDE
        for start in range((len(counts) - 1) * STRIDE, block * STRIDE, STRIDE):
            counts.append(counts[-1] + self.text.count("\n", start, start + STRIDE))
        return counts[block] + self.text.count("\n", block * STRIDE, position)

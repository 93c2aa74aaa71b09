import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from optionos.harness.anchors.outline import Outline

LINES = [
    *["# One", "## Two ##", "   ### C#", "#tag", "####### seven", "    # code", "## [#rule:a] When", "#", "text", ""],
    *["```", "````", "```sh", "~~~", "~~~ `x`", "```inline``` code", "<!--", "-->", "<!-- note -->"],
    *["- ```\n  # in a list\n  ```\n\nend", "> ```\n> # quoted\n> ```\n", "\nTitle\n====="],
]


def outline_of(text):
    outline = Outline(text)
    return [(outline.line_at(heading.start), heading.level, heading.title) for heading in outline.headings()]


@settings(derandomize=True, max_examples=400, database=None, deadline=None)
@given(st.lists(st.sampled_from(LINES), max_size=10), st.sampled_from(["\n", "\r\n", "\r"]))
def test_headings_are_those_that_a_commonmark_parser_finds(lines, newline):
    text = "\n".join(lines).replace("\n", newline)
    tokens = MarkdownIt().parse(text)
    assert outline_of(text) == [
        (token.map[0] + 1, int(token.tag[1]), tokens[place + 1].content)
        for place, token in enumerate(tokens)
        if token.type == "heading_open"
    ]


@pytest.mark.parametrize("text", ["Keep this\n---", "Keep this.\n-----", "- keep\n-----", "Keep\nthis\n-----"])
def test_a_line_drawn_under_text_does_not_make_it_a_heading(text):
    assert outline_of(text) == []


def test_lines_are_counted_far_into_a_file_in_any_order():
    outline = Outline("şu\n" * 5000)
    assert [outline.line_at(1 + 3 * line) for line in (4999, 0, 1365, 2731)] == [5000, 1, 1366, 2732]

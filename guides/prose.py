"""Markdown to safe HTML."""

import re
from dataclasses import dataclass

import nh3
from django.utils.safestring import SafeString, mark_safe
from django.utils.text import slugify
from markdown_it import MarkdownIt

from guides.names import first_free

_parser = MarkdownIt("js-default")  # this preset escapes raw HTML
_cleaner = nh3.Cleaner(
    attributes={
        "a": {"href", "title"},
        "img": {"src", "alt", "title"},
        "ol": {"start"},
        "code": {"class"},
        "th": {"class"},
        "td": {"class"},
        **{f"h{level}": {"id"} for level in range(2, 7)},
    },
    set_tag_attribute_values={"pre": {"tabindex": "0"}, "table": {"tabindex": "0"}},  # both can scroll sideways
    url_schemes={"http", "https", "mailto"},
)


@dataclass(frozen=True)
class Heading:
    anchor: str
    text: str
    level: int


def render_markdown(source: str, headings: list[Heading]) -> SafeString:
    """Render one section, and add its headings to those of the page so far."""
    tokens = _parser.parse(source)
    taken = {"main", *(heading.anchor for heading in headings)}
    for index, token in enumerate(tokens):
        if token.tag == "h1":
            token.tag = "h2"  # the guide's title is the page's one h1
        if alignment := token.attrs.pop("style", None):
            token.attrs["class"] = str(alignment).removeprefix("text-align:")  # the page's policy bans inline styles
        if token.type == "heading_open":
            text = "".join(child.content for child in tokens[index + 1].children or [])
            anchor = first_free(slugify(text, allow_unicode=True) or "section", taken)
            taken.add(anchor)
            token.attrs["id"] = anchor
            headings.append(Heading(anchor, text, int(token.tag[1])))
    return mark_safe(_cleaner.clean(_parser.renderer.render(tokens, _parser.options, {})))


def as_markdown(text: str) -> str:
    """Markdown that shows plain text as it is."""
    escaped = re.sub(r"[\\`*\[\]<>&~|]|(?<![^\W_])_|_(?![^\W_])|^[#+=-]", r"\\\g<0>", text, flags=re.MULTILINE)
    return re.sub(r"^(\d+)([.)])(?=\s|$)", r"\1\\\2", escaped, flags=re.MULTILINE)

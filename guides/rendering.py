"""The one renderer of a guide: the preview, the published page and the exports all come from here."""

from collections import Counter
from itertools import pairwise
from typing import Any

from django.template.loader import render_to_string
from django.utils.html import format_html_join
from django.utils.safestring import SafeString, mark_safe

from annotations.narration.text import join_words
from guides.badges import Scale
from guides.excerpts import excerpt_context
from guides.models import Revision
from guides.overlay import overlay
from guides.page import Clip, Figure, Markdown, Page
from guides.prose import Heading, render_markdown

STATIC_FILES = ("base.css", "marks/marks.css", "guide/guide.css", "guide/excerpt.css", "guide/player.js", "icon.svg")
RIGHT_TO_LEFT = {"ar", "fa", "he", "ps", "sd", "ur", "yi"}
LONG_GUIDE = 4  # entries from which a table of contents helps


def gaps_between(texts: list[str]) -> list[str]:
    """What goes before each word: a space, or nothing in a script that has none."""
    pairs = pairwise(texts)
    return ["", *(" " if len(join_words([left, right])) > len(left + right) else "" for left, right in pairs)]


def _spoken(clip: Clip) -> SafeString:
    gaps = gaps_between([word.text for word in clip.words])
    rows = ((gap, word.start, word.end, word.text) for gap, word in zip(gaps, clip.words, strict=True))
    return format_html_join("", '{}<span data-start="{}" data-end="{}">{}</span>', rows)


def figure_context(figure: Figure) -> dict[str, Any]:
    return {"figure": figure, "scale": Scale(figure.width, figure.height), "overlay": overlay(figure)}


def render_page(page: Page, static_url: str, revision: Revision | None = None, editor_url: str = "") -> str:
    """Pictures and clips are addressed as media/NAME, beside the page."""
    headings: list[Heading] = []
    sections, level = [], 2
    counts: Counter[type] = Counter()
    for block in page.blocks:
        if isinstance(block, Markdown):
            known = len(headings)
            sections.append(mark_safe(f'<div class="prose">{render_markdown(block.source, headings)}</div>'))
            level = 3 if len(headings) > known else level
            continue
        counts[type(block)] += 1
        if block.card_title:
            headings.append(Heading(block.anchor, block.card_title, level))
        context: dict[str, Any] = {"number": counts[type(block)], "level": level}
        if isinstance(block, Figure):
            context |= figure_context(block) | {"spoken": block.clip and _spoken(block.clip)}
            sections.append(render_to_string("guides/figure.html", context))
        else:
            sections.append(render_to_string("guides/excerpt.html", context | excerpt_context(block)))
    contents = [heading for heading in headings if heading.level <= 3]
    return render_to_string(
        "guides/page.html",
        {
            "page": page,
            "direction": "rtl" if page.language in RIGHT_TO_LEFT else "ltr",
            "sections": sections,
            "contents": contents if len(contents) >= LONG_GUIDE else [],
            "static_url": static_url,
            "revision": revision,
            "editor_url": editor_url,
        },
    )

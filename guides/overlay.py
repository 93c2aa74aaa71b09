"""A figure's marks as SVG, in the picture's own pixels."""

import math

from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from annotations.narration.shapes import Box, Point, Shape
from guides.badges import Scale, foot_of
from guides.page import Figure, FigureMark


def _outline(shape: Shape, scale: Scale) -> str:
    if isinstance(shape, Box):
        x, y, width, height = shape.rect
        return f"M{x:g} {y:g}h{width:g}v{height:g}h{-width:g}Z"
    (x1, y1), (x2, y2) = shape.tail, shape.tip
    back, head = math.atan2(y1 - y2, x1 - x2), 14 * scale.point
    left, right = (
        f"{x2 + head * math.cos(back + turn):g} {y2 + head * math.sin(back + turn):g}" for turn in (0.5, -0.5)
    )
    return f"M{x1:g} {y1:g}L{x2:g} {y2:g}M{left}L{x2:g} {y2:g}L{right}"


def _badge(mark: FigureMark, kind: str, centre: Point, radius: float) -> SafeString:
    foot = foot_of(mark.shape, centre)
    return format_html(
        '<g class="badge {kind}"><path class="leader" d="M{foot}L{x} {y}"/><circle cx="{x}" cy="{y}" r="{radius}"/>'
        '<text x="{x}" y="{y}" font-size="{size}">{number}</text></g>',
        kind=kind,
        foot=f"{foot[0]:g} {foot[1]:g}",
        x=centre[0],
        y=centre[1],
        radius=radius,
        size=round(radius * 1.2, 1),
        number=mark.number,
    )


def _mark(mark: FigureMark, scale: Scale) -> SafeString:
    return format_html(
        '<a class="mark" id="shape-{anchor}" href="#{anchor}" data-mark="{anchor}" aria-label="Mark {number}: {name}">'
        '<path class="reach" d="{d}"/><path class="halo" d="{d}"/><path class="ink" d="{d}"/>{wide}{narrow}</a>',
        anchor=mark.anchor,
        number=mark.number,
        name=mark.screen_text or mark.meaning,
        d=_outline(mark.shape, scale),
        wide=_badge(mark, "wide", mark.wide_badge, scale.wide_radius),
        narrow=_badge(mark, "narrow", mark.narrow_badge, scale.narrow_radius),
    )


def overlay(figure: Figure) -> SafeString:
    scale = Scale(figure.width, figure.height)

    def area(mark: FigureMark) -> float:
        return mark.shape.rect[2] * mark.shape.rect[3] if isinstance(mark.shape, Box) else 0

    # A box that holds other marks is painted first, or the pointer could never reach them.
    large = figure.width * figure.height / 20
    marks = sorted(figure.marks, key=lambda mark: -area(mark) if area(mark) > large else 0)
    return format_html(
        '<svg class="overlay" viewBox="0 0 {} {}" preserveAspectRatio="none">{}</svg>',
        figure.width,
        figure.height,
        format_html_join("", "{}", ([_mark(mark, scale)] for mark in marks)),
    )

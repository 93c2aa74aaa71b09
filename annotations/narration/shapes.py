"""A mark's geometry, in the screenshot's own pixels. Takes, the database and the browser all use this JSON."""

from typing import Annotated

from msgspec import Meta, Struct, field

Pixel = Annotated[float, Meta(ge=-100_000, le=100_000)]
Point = tuple[Pixel, Pixel]
Rect = tuple[Pixel, Pixel, Pixel, Pixel]  # x, y, width, height


class Box(Struct, frozen=True, tag="box", tag_field="kind"):
    rect: Rect


class Arrow(Struct, frozen=True, tag="arrow", tag_field="kind"):
    tail: Point = field(name="from")
    tip: Point = field(name="to")


Shape = Box | Arrow

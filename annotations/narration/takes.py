"""Reads a take: a folder with take.json, the audio and the screens."""

from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from annotations.narration.shapes import Shape
from annotations.narration.values import Take, TakeMark, TakeScreen
from optionos.errors import UserError

MAX_BYTES = 5_000_000
MAX_SCREENS = 2_000
MAX_MARKS = 10_000

Second = Annotated[float, Meta(ge=-60, le=1_000_000)]


class ListedScreen(Struct):
    file: str
    at: Second = 0.0


class ListedMark(Struct):
    screen: str
    start: Second
    end: Second
    id: str | int | None = None


class Listing(Struct):
    audio: str | None = None
    screens: list[ListedScreen] | None = None
    marks: list[dict[str, Any]] | None = None  # a mark's shape and its other keys share one object
    seconds: Second | None = None


def load_take(path: Path) -> Take:
    """The take in a folder, or the one that a take.json describes. Screens and marks come in order of time."""
    file = path / "take.json" if path.is_dir() else path
    if not file.is_file():
        raise UserError(f"{file} does not exist. Name a folder that holds a take.json.")
    if file.suffix.lower() != ".json":
        raise UserError(f"{file} is not a take. Name a folder that holds a take.json, or that file.")
    if file.stat().st_size > MAX_BYTES:
        raise UserError(f"{file} is over {MAX_BYTES // 1_000_000} MB. Name a take's folder or its take.json.")
    try:
        listing = msgspec.json.decode(file.read_text(encoding="utf-8-sig"), type=Listing)
        return build_take(listing, file.parent.resolve())
    except UnicodeDecodeError:
        raise UserError(f"{file} is not UTF-8 text. Name a take's folder, or save its take.json as UTF-8.") from None
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise UserError(f"{file} is not a valid take: {error}. Correct it and try again.") from None


def build_take(listing: Listing, folder: Path) -> Take:
    listed_screens, listed_marks = listing.screens or [], listing.marks or []
    if len(listed_screens) > MAX_SCREENS or len(listed_marks) > MAX_MARKS:
        raise ValueError(f"it has more than {MAX_SCREENS} screens or {MAX_MARKS} marks")
    screens: list[TakeScreen] = []
    showings: dict[str, list[TakeScreen]] = {}
    for listed in sorted(listed_screens, key=lambda screen: screen.at):
        earlier = showings.setdefault(listed.file, [])
        name = f"{listed.file}#{len(earlier) + 1}" if earlier else listed.file  # a picture may be shown again
        screens.append(TakeScreen(name, file_within(folder, listed.file), max(listed.at, 0.0)))
        earlier.append(screens[-1])
    marks: dict[str, TakeMark] = {}
    for number, fields in enumerate(listed_marks, 1):
        mark = build_mark(number, fields, showings)
        if marks.setdefault(mark.id, mark) is not mark:
            raise ValueError(f"two marks have the id {mark.id!r}")
    in_order = sorted(marks.values(), key=lambda mark: mark.start)
    if listing.audio is None and not screens:
        raise ValueError("it names neither audio nor screens")
    audio = None if listing.audio is None else file_within(folder, listing.audio)
    return Take(audio, screens, in_order, listing.seconds)


def build_mark(number: int, fields: dict[str, Any], showings: dict[str, list[TakeScreen]]) -> TakeMark:
    try:
        listed, shape = msgspec.convert(fields, ListedMark), msgspec.convert(fields, Shape)
    except msgspec.ValidationError as error:
        raise ValueError(f"mark {number}: {error}") from None
    if listed.screen not in showings:
        raise ValueError(f"mark {number} is on {listed.screen!r}, which is not among the screens")
    if listed.end < listed.start:
        raise ValueError(f"mark {number} ends before it starts")
    shown = showings[listed.screen]
    screen = next((screen for screen in reversed(shown) if screen.at <= listed.end), shown[0])
    name = f"m{number}" if listed.id is None else str(listed.id)
    return TakeMark(name, screen.id, shape, max(listed.start, 0.0), max(listed.end, 0.0))


def file_within(folder: Path, name: str) -> str:
    path = (folder / name).resolve()
    if not path.is_relative_to(folder):
        raise ValueError(f"{name!r} lies outside the take's folder")
    if not path.is_file():
        raise ValueError(f"{name!r} is not a file in the take's folder")
    return str(path)

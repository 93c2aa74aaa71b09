"""Which entries of a run are on the screen. Each stretch costs the same, however long the run is."""

from typing import NamedTuple

from django.db.models import Q, QuerySet

from optionos.runs.models import Entry, Run

PAGE = 100
LEAD_IN = 12  # entries shown before the one that an address names


class View(NamedTuple):
    label: str
    roles: tuple[str, ...] = ()


_PROMPTS = ("human", "course")
_MESSAGES = (*_PROMPTS, "agent", "aside", "child")
_TOOLS = (*_MESSAGES, "plan", "tool", "edit", "commit", "error")
LEVELS = {
    "prompts": View("Prompts", _PROMPTS),
    "answers": View("Answers", (*_PROMPTS, "agent")),
    "messages": View("Messages", _MESSAGES),
    "tools": View("Tools", _TOOLS),
    "all": View("Everything", (*_TOOLS, "planning", "thinking", "injected")),
}
FILTERS = {
    "errors": View("Errors", ("error",)),
    "edits": View("Edits", ("edit",)),
    "commits": View("Commits", ("commit",)),
    "bookmarks": View("Bookmarks"),
}
VIEWS = LEVELS | FILTERS
DEFAULT = "tools"


class Window(NamedTuple):
    entries: list[Entry]
    has_earlier: bool = False
    has_later: bool = False


def visible(run: Run, show: str) -> QuerySet[Entry]:
    if show == "bookmarks":
        return run.entries().filter(pk__in=run.bookmarks.values("place"))
    entries = run.entries().filter(role__in=VIEWS[show].roles)
    return entries if show == "all" else entries.filter(~Q(branch=Entry.Branch.WITHDRAWN))


def after(run: Run, show: str, place: int, most: int = PAGE) -> Window:
    entries = list(visible(run, show).filter(pk__gt=place)[: most + 1])
    return Window(entries[:most], has_later=len(entries) > most)


def before(run: Run, show: str, place: int, most: int = PAGE) -> Window:
    entries = list(visible(run, show).filter(pk__lt=place).reverse()[: most + 1])
    return Window(entries[:most][::-1], has_earlier=len(entries) > most)


def around(run: Run, show: str, target: Entry) -> Window:
    later = after(run, show, target.pk, PAGE - LEAD_IN)
    earlier = before(run, show, target.pk, PAGE - len(later.entries))
    return Window([*earlier.entries, target, *later.entries], earlier.has_earlier, later.has_later)


def shown_for(run: Run, show: str, place: int) -> Entry | None:
    """What an address leads to. A result or a file change is shown in its call, and bookkeeping not at all."""
    entry = run.entries().filter(pk=place).first()
    if entry and not entry.role and entry.pair:
        entry = run.entries().filter(pk=entry.pair).first()
    return entry if entry and entry.role else nearest(run, show, place)


def nearest(run: Run, show: str, place: int) -> Entry | None:
    entries = visible(run, show)
    return entries.filter(pk__lte=place).last() or entries.filter(pk__gt=place).first()

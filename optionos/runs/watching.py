"""Follows transcripts while the site runs: those imported by name and, once turned on, the clients' own folders."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from django.contrib.auth.models import User
from django.db import DatabaseError, close_old_connections
from django.db.models import Q

from optionos.harness.transcripts.locate import client_folders
from optionos.runs.models import Following, Source
from optionos.runs.sources import family_of, name_of, read_source

TICK = 1  # seconds between two looks at the files that changed lately
SURVEY = 10  # and between two looks at all files
LATELY = 3600

log = logging.getLogger(__name__)


class Watcher:
    """Polls, which works on every file system. All that it knows can be found again from `Source`."""

    def __init__(self) -> None:
        self.backlog: dict[tuple[int, Path], tuple[int, bool]] = {}  # of owner and file: last change, and if named
        self._surveyed = -float("inf")
        self._failed: dict[tuple[int, Path], int] = {}  # left alone until they change
        self._followers: set[int] = set()

    def tick(self) -> None:
        """Reads for about a tick, the latest first, so that a long backlog does not hold up live runs."""
        followers = set(Following.objects.values_list("owner", flat=True))
        is_survey = followers != self._followers or time.monotonic() - self._surveyed > SURVEY
        self._followers = followers
        if is_survey:
            self.backlog, self._surveyed = {}, time.monotonic()
        self._look(is_survey)
        deadline = time.monotonic() + TICK
        for owner, path in sorted(self.backlog, key=self.backlog.__getitem__, reverse=True):
            modified, named = self.backlog.pop((owner, path))
            try:
                read_source(path, User.objects.get(pk=owner), named=named)
            except DatabaseError:
                raise
            except Exception:
                log.exception("%s could not be read", path)
                self._failed[owner, path] = modified
            if time.monotonic() > deadline:
                break

    def _look(self, is_survey: bool) -> None:
        lately = int((time.time() - LATELY) * 1e9)
        sources = Source.objects.filter(Q(named=True) | Q(owner__in=self._followers)).exclude(run=None, error="")
        sources = sources.exclude(run__trashed_at__isnull=False)
        due = sources if is_survey else sources.filter(modified__gt=lately)
        for owner, name, named, *last_read in due.values_list("owner", "path", "named", "size", "modified"):
            self._note(owner, Path(name), named, last_read)
        if not is_survey:
            return
        known = set(Source.objects.values_list("owner", "path"))
        found = [(owner, path, False) for owner in self._followers for path in _client_files()]
        for source in sources.filter(named=True, modified__gt=lately).select_related("run"):
            family = family_of(source.run, Path(source.path)) if source.run else []
            found += [(source.owner_id, path, True) for path in family]
        for owner, path, named in found:
            if (owner, name_of(path)) not in known:
                self._note(owner, path, named, [])

    def _note(self, owner: int, path: Path, named: bool, last_read: list[int]) -> None:
        with suppress(OSError):  # the client has deleted it, and the run stays as it is
            now = path.stat()
            if [now.st_size, now.st_mtime_ns] != last_read and now.st_mtime_ns != self._failed.get((owner, path)):
                self.backlog[owner, path] = now.st_mtime_ns, named


def _client_files() -> Iterator[Path]:
    for folder, pattern in client_folders().items():
        yield from (path for path in folder.resolve().glob(pattern) if path.suffix in (".json", ".jsonl", ".zst"))


watcher = Watcher()


def _keep_watching() -> None:
    while True:
        try:
            close_old_connections()
            watcher.tick()
        except Exception:
            log.exception("Runs could not be followed")
            time.sleep(SURVEY)
        time.sleep(0.05 if watcher.backlog else TICK)


def start_watching() -> None:
    threading.Thread(target=_keep_watching, daemon=True).start()

"""The Celery worker: a thread of the server by default, a process of its own on Redis."""

import logging
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn

from django.db import DatabaseError, close_old_connections

from optionos.celery import app
from optionos.jobs.queue import hand_back, sweep
from optionos.jobs.running import held_here

log = logging.getLogger(__name__)


def _keep_sweeping() -> None:
    while True:
        try:
            close_old_connections()
            sweep()
        except DatabaseError as error:
            log.warning("The database cannot be reached: %s", error)
        time.sleep(1)


def start_worker() -> threading.Thread:
    # Threads suffice: the heavy work happens in the narration engine's process.
    worker = app.WorkController(
        pool_cls="threads", concurrency=4, without_heartbeat=True, without_mingle=True, without_gossip=True
    )
    thread = threading.Thread(target=worker.start, daemon=True)
    thread.start()
    threading.Thread(target=_keep_sweeping, daemon=True).start()
    return thread


def until_stopped(run: Callable[[], object]) -> NoReturn:
    """Run until Ctrl-C or SIGTERM, then leave at once: jobs are durable, so none is waited for."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        run()
    hand_back(set(held_here))
    sys.stdout.flush()
    os._exit(0)

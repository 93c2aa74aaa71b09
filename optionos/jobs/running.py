"""Running one job under a lease."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from uuid import UUID, uuid4

from django.db import DatabaseError, close_old_connections, connection, transaction
from django.db.models import F
from django.utils import timezone

from optionos.celery import app
from optionos.errors import UserError
from optionos.jobs.models import Job
from optionos.jobs.queue import RING_AGAIN_AFTER, ring

LEASE = timedelta(seconds=15)

log = logging.getLogger(__name__)
held_here: set[UUID] = set()


class LeaseLost(Exception):
    """Another worker has the job now."""


class Claim:
    """A worker's hold on a job."""

    def __init__(self, job: Job) -> None:
        self.subject = job.subject
        self.unfinished = False  # set by a long job after one step: the rest goes to the back of the queue
        self._job = job
        self._held = Job.objects.filter(pk=job.pk, holder=job.holder)

    def report(self, message: str, progress: float | None) -> None:
        self._held.update(message=message, progress=progress)

    @contextmanager
    def saving(self) -> Iterator[None]:
        """A transaction that commits only while the job is still ours."""
        with transaction.atomic():
            if not self._renew():
                raise LeaseLost
            yield

    def _renew(self) -> bool:
        return bool(self._held.update(due_at=timezone.now() + LEASE))

    def keep_alive(self, ended: threading.Event) -> None:
        while not ended.wait(LEASE.total_seconds() / 5):
            with suppress(DatabaseError):  # the next beat tries again
                self._renew()
            connection.close()

    @transaction.atomic
    def release(self, error: str = "") -> None:
        job = self._held.select_for_update().first()
        if job is None:
            return
        job.holder, job.attempts = None, 0
        if job.requests != self._job.requests or (self.unfinished and not error):
            job.state, job.due_at = Job.State.WAITING, timezone.now() + RING_AGAIN_AFTER
            transaction.on_commit(lambda: ring(job))
        else:
            job.state, job.error = Job.State.FAILED if error else Job.State.DONE, error
        job.save()


Work = Callable[[Claim], None]
work_by_task: dict[str, Work] = {}


def run_job(job_id: int) -> None:
    """Run the job if it is waiting. Of several workers that try at once, one wins."""
    holder = uuid4()
    Job.objects.filter(pk=job_id, state=Job.State.WAITING).update(
        state=Job.State.RUNNING, holder=holder, attempts=F("attempts") + 1, due_at=timezone.now() + LEASE
    )
    job = Job.objects.filter(pk=job_id, holder=holder).first()
    if job is None:
        return
    claim, ended = Claim(job), threading.Event()
    held_here.add(holder)
    threading.Thread(target=claim.keep_alive, args=[ended], daemon=True).start()
    try:
        work_by_task[job.task](claim)
        claim.release()
    except LeaseLost:
        pass
    except (UserError, OSError) as error:
        claim.release(str(error))
    except Exception as error:
        log.exception("Job %s failed", job)
        claim.release(f"An unexpected error: {error!r}. The server's log has the details.")
    finally:
        ended.set()
    held_here.discard(holder)  # an interrupt skips this, so that the job can be handed back


def job_task(name: str) -> Callable[[Work], Work]:
    """Make a function the Celery task `name`. It may be run again at any time, so it must be safe to repeat."""

    def task(job_id: int) -> None:
        close_old_connections()
        run_job(job_id)

    def register(work: Work) -> Work:
        work_by_task[name] = work
        app.task(name=name)(task)
        return work

    return register

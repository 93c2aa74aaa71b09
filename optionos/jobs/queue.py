"""Asking for work, and making sure that it is done in the end."""

import logging
from datetime import timedelta
from functools import partial
from uuid import UUID

from django.db import transaction
from django.db.models import F
from django.utils import timezone
from kombu.exceptions import OperationalError

from optionos.celery import app
from optionos.jobs.models import Job

RING_AGAIN_AFTER = timedelta(seconds=5)
MOST_ATTEMPTS = 3

log = logging.getLogger(__name__)


def ring(job: Job) -> None:
    try:
        app.send_task(job.task, [job.pk])
    except OperationalError:
        log.warning("Redis cannot be reached. The job waits in the database until it is back.")


@transaction.atomic
def enqueue(task: str, subject: UUID) -> Job:
    """Have `task` run on `subject` at least once from now. This is also how a failed job is retried."""
    due_at = timezone.now() + RING_AGAIN_AFTER
    job, idle = Job.objects.select_for_update().get_or_create(task=task, subject=subject, defaults={"due_at": due_at})
    if not idle:
        idle = not job.pending
        job.requests += 1
        if idle:
            job.state, job.attempts, job.due_at = Job.State.WAITING, 0, due_at
            job.message, job.progress, job.error = "", None, ""
        job.save()
    if idle:
        transaction.on_commit(partial(ring, job))
    return job


def job_of(task: str, subject: UUID) -> Job | None:
    return Job.objects.filter(task=task, subject=subject).first()


def sweep() -> None:
    """Take back the jobs of dead workers, and ring again for jobs that nobody has taken."""
    now = timezone.now()
    overdue = Job.objects.filter(due_at__lte=now)
    abandoned = overdue.filter(state=Job.State.RUNNING)
    if abandoned.exists():
        error = f"The worker stopped {MOST_ATTEMPTS} times during this job. Check that it has enough memory."
        abandoned.filter(attempts__gte=MOST_ATTEMPTS).update(state=Job.State.FAILED, holder=None, error=error)
        abandoned.update(state=Job.State.WAITING, holder=None)
    waiting = overdue.filter(state=Job.State.WAITING)
    for job in waiting:
        if waiting.filter(pk=job.pk).update(due_at=now + RING_AGAIN_AFTER):
            ring(job)


def hand_back(holders: set[UUID]) -> None:
    """A worker that is stopped on purpose gives up its jobs at once, and costs them no attempt."""
    Job.objects.filter(holder__in=holders).update(
        state=Job.State.WAITING, holder=None, attempts=F("attempts") - 1, due_at=timezone.now()
    )

"""A recording and its guide go to the trash, come back and are destroyed together."""

import shutil

from django.db import transaction
from django.utils import timezone

from annotations import capture
from annotations.models import Recording
from guides.models import Guide
from guides.publishing import unpublish


@transaction.atomic
def set_in_trash(recording: Recording, trashed: bool) -> None:
    trashed_at = timezone.now() if trashed else None
    Recording.objects.filter(pk=recording.pk).update(trashed_at=trashed_at)
    Guide.objects.filter(recording=recording).update(trashed_at=trashed_at)


@transaction.atomic
def destroy_with_guide(recording: Recording) -> None:
    if guide := Guide.objects.filter(recording=recording).first():
        folder = guide.folder
        unpublish(guide)
        guide.delete()
        transaction.on_commit(lambda: shutil.rmtree(folder, ignore_errors=True))
    capture.destroy(recording)

from uuid import UUID

from django.core.paginator import Paginator
from django.db.models import OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from annotations.access import own_recording
from annotations.capture import NARRATE
from annotations.models import Recording, Screen
from guides.trash import destroy_with_guide, set_in_trash
from optionos.accounts.access import author
from optionos.errors import UserError
from optionos.jobs.models import Job


def _listed(request: HttpRequest, *, trashed: bool) -> QuerySet[Recording]:
    """Recordings with their guides. One that has no guide yet is listed all the same."""
    return (
        Recording.objects.filter(owner=author(request), trashed_at__isnull=not trashed)
        .select_related("guide__published")
        .defer("guide__published__document")
        .annotate(
            cover=Subquery(Screen.objects.filter(recording=OuterRef("pk")).values("pk")[:1]),
            state=Subquery(Job.objects.filter(task=NARRATE, subject=OuterRef("pk")).values("state")),
            changed_at=Coalesce("guide__changed_at", "created_at"),
        )
        .order_by("-changed_at")
    )


@require_safe
def library(request: HttpRequest) -> HttpResponse:
    page = Paginator(_listed(request, trashed=False), 50).get_page(request.GET.get("page"))
    return render(request, "guides/library.html", {"recordings": page})


@require_safe
def trash(request: HttpRequest) -> HttpResponse:
    return render(request, "guides/trash.html", {"recordings": _listed(request, trashed=True)})


@require_POST
def set_trashed(request: HttpRequest, recording_id: UUID, trashed: bool) -> HttpResponse:
    set_in_trash(own_recording(request, recording_id), trashed)
    return redirect("library")


@require_POST
def destroy(request: HttpRequest, recording_id: UUID) -> HttpResponse:
    recording = own_recording(request, recording_id)
    if recording.trashed_at is None:
        raise UserError("Only what is in the trash can be deleted for good.")
    destroy_with_guide(recording)
    return redirect("trash")

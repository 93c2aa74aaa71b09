"""Who may load what. A stranger gets 404."""

from difflib import get_close_matches
from uuid import UUID

from django.db.models import Q
from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404

from annotations.access import own_recording
from guides.models import Guide, Revision
from guides.trash import Entry
from optionos.accounts.access import author
from optionos.errors import UserError


def own_guide(request: HttpRequest, guide_id: UUID, *, lock: bool = False) -> Guide:
    guides = Guide.objects.select_for_update() if lock else Guide.objects.all()
    return get_object_or_404(guides, pk=guide_id, owner=author(request), trashed_at=None)


def own_entry(request: HttpRequest, entry_id: UUID) -> Entry:
    """A guide with its recording, by the id of either, in the trash or not."""
    guide = Guide.objects.filter(Q(pk=entry_id) | Q(recording=entry_id), owner=author(request)).first()
    return Entry(guide, guide.recording if guide else own_recording(request, entry_id))


def published_revision(slug: str) -> Revision:
    """What anyone may read. Earlier revisions can hold what the author has since withdrawn, so they are not it."""
    guide = get_object_or_404(Guide.objects.select_related("published"), slug=slug, trashed_at=None)
    if guide.published is None:
        raise Http404
    guide.published.guide = guide
    return guide.published


def guide_named(slug: str) -> Guide:
    """For commands, which whoever can read the data folder may run."""
    guides = Guide.objects.filter(trashed_at=None)
    if guide := guides.filter(slug=slug.strip().lower()).first():
        return guide
    if Guide.objects.filter(slug=slug).exists():
        raise UserError(f"{slug} is in the trash. Restore it in `optionos serve`.")
    near = get_close_matches(slug, list(guides.values_list("slug", flat=True)), n=1)
    hint = f"Did you mean {near[0]}?" if near else "`optionos import` prints a guide's slug, and the editor shows it."
    raise UserError(f"No guide has the slug {slug}. {hint}")

"""Who may load what. A stranger gets 404."""

from uuid import UUID

from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from annotations.models import Recording, Screen
from optionos.accounts.access import author


def own_recording(request: HttpRequest, recording_id: UUID) -> Recording:
    return get_object_or_404(Recording, pk=recording_id, owner=author(request))


def own_screen(request: HttpRequest, screen_id: UUID) -> Screen:
    screens = Screen.objects.select_related("recording").defer("text_data")
    return get_object_or_404(screens, pk=screen_id, recording__owner=author(request))

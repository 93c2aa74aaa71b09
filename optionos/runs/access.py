from uuid import UUID

from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from optionos.accounts.access import author
from optionos.runs.models import Run


def own_run(request: HttpRequest, run_id: UUID) -> Run:
    """Runs are private: anyone but the owner gets 404."""
    return get_object_or_404(Run, pk=run_id, owner=author(request))

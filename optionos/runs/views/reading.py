from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from optionos.runs.access import own_run


def run_page(request: HttpRequest, run_id: UUID) -> HttpResponse:
    return render(request, "runs/base.html", {"run": own_run(request, run_id)})

from django.http import Http404, HttpRequest, HttpResponse
from django.urls import path


def _absent(request: HttpRequest, **_: object) -> HttpResponse:
    raise Http404


urlpatterns = [
    path("runs/<uuid:run_id>/timeline/", _absent, name="run-timeline"),
    path("runs/<uuid:run_id>/compactions/", _absent, name="run-compactions"),
    path("runs/<uuid:run_id>/rules/", _absent, name="run-rules"),
    path("runs/<uuid:run_id>/cost/", _absent, name="run-cost"),
    path("runs/compare/", _absent, name="runs-compare"),
]

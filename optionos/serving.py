"""Serving stored files to a browser that has passed its view's access check."""

import mimetypes
from pathlib import Path

from django.http import Http404, HttpRequest
from django.http.response import HttpResponseBase
from whitenoise.middleware import WhiteNoiseMiddleware
from whitenoise.responders import StaticFile

mimetypes.add_type("image/webp", ".webp")


def send_file(request: HttpRequest, path: Path) -> HttpResponseBase:
    """Django's own FileResponse ignores Range, which seeking in audio needs."""
    if not path.is_file():
        raise Http404
    kind = mimetypes.guess_type(path.name)[0] or "application/octet-stream"
    response: HttpResponseBase = WhiteNoiseMiddleware.serve(StaticFile(str(path), [("Content-Type", kind)]), request)
    response.headers["Accept-Ranges"] = "bytes"
    return response

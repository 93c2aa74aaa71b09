"""Reading what a page's script sent."""

from typing import TypeVar

import msgspec
from django.http import HttpRequest

from optionos.errors import UserError

T = TypeVar("T")


def json_body(request: HttpRequest, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(request.body, type=kind)
    except msgspec.DecodeError as error:
        raise UserError(f"The request is malformed: {error}.") from error


def query(request: HttpRequest, kind: type[T]) -> T:
    try:
        return msgspec.convert(request.GET.dict(), kind, strict=False)
    except msgspec.ValidationError as error:
        raise UserError(f"The address is malformed: {error}.") from error

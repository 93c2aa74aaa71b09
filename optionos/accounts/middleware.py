from collections.abc import Callable
from typing import Any

from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.http import HttpRequest

from optionos.middleware import refusal


class SignInRequired(LoginRequiredMiddleware):
    """Every view needs sign-in unless it says otherwise. A redirect would look like success to an upload."""

    def handle_no_permission(self, request: HttpRequest, view_func: Callable[..., Any]) -> Any:
        message = "Open the link that `optionos serve` printed, or run `optionos link` for a new one."
        return refusal(request, "Sign in to continue", message, 403)

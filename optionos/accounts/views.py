from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_GET

from optionos.accounts.links import redeem
from optionos.middleware import refusal


@login_not_required
@require_GET
def sign_in(request: HttpRequest, token: str) -> HttpResponse:
    user = redeem(token)
    # Signing in again would change the CSRF token under a recorder that is still uploading in another tab.
    if user and user != request.user:
        login(request, user)
    if request.user.is_authenticated:
        return redirect("/")
    return refusal(request, "This link has expired", "Run `optionos link` for a new one.", 403)

"""Signing in by link. Only a digest of each link is stored."""

import hashlib
import secrets
from datetime import timedelta

from django.contrib.auth.models import User
from django.urls import reverse
from django.utils import timezone

from optionos.accounts.models import SignInLink
from optionos.address import site_address

LIFETIME = timedelta(hours=12)


def the_owner() -> User:
    """The person at the terminal."""
    return User.objects.get_or_create(username="owner", defaults={"password": "!"})[0]


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def new_link(user: User, *, single_use: bool = False) -> str:
    now, token = timezone.now(), secrets.token_urlsafe(24)
    SignInLink.objects.filter(expires_at__lt=now).delete()
    SignInLink.objects.create(user=user, digest=_digest(token), expires_at=now + LIFETIME, single_use=single_use)
    return site_address(reverse("sign-in", args=[token]))


def redeem(token: str) -> User | None:
    links = SignInLink.objects.filter(digest=_digest(token), expires_at__gt=timezone.now())
    link = links.select_related("user").first()
    if link is None or (link.single_use and not links.delete()[0]):
        return None
    return link.user

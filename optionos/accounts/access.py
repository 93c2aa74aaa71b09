from django.contrib.auth.models import User
from django.http import HttpRequest


def author(request: HttpRequest) -> User:
    """The signed-in user of a view that the sign-in middleware guards."""
    assert isinstance(request.user, User)
    return request.user

"""Sign-in, and who can reach what. Routes come from the URL table, so a new one is covered at once."""

import re
from datetime import timedelta
from urllib.parse import urlsplit

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.urls import URLResolver, get_resolver
from django.utils import timezone

from annotations.models import Mark, Term
from optionos.accounts.links import new_link, the_owner
from optionos.accounts.models import SignInLink
from tests.builders import make_guide, publish

pytestmark = pytest.mark.django_db
PUBLIC = ("healthz", "sign-in/", "g/")


def routes(resolver=None, prefix=""):
    for entry in (resolver or get_resolver()).url_patterns:
        if isinstance(entry, URLResolver):
            yield from routes(entry, prefix + str(entry.pattern))
        elif not (prefix + str(entry.pattern)).startswith(PUBLIC):
            yield prefix + str(entry.pattern)


@pytest.fixture
def addresses():
    guide = make_guide()
    mark = Mark.objects.first()
    known = {"guide_id": guide.pk, "recording_id": guide.recording_id, "screen_id": mark.screen_id, "mark_id": mark.pk}
    known["name"] = min(publish(guide).page.files)
    fill = lambda match: str(known.get(match[2], 1 if match[1] == "int" else guide.pk))  # noqa: E731
    return {route: "/" + re.sub(r"<(\w+):(\w+)>", fill, route) for route in routes()}


def statuses(client, address):
    return {client.generic(method, address, "{}").status_code for method in ("GET", "POST", "PUT", "DELETE")}


def test_signed_out_reaches_nothing_private(client, addresses):
    assert len(addresses) > 20
    assert {route: {403} for route in addresses} == {route: statuses(client, to) for route, to in addresses.items()}


def test_another_user_reaches_nothing_of_the_owners(client, addresses):
    term = Term.objects.create(owner=the_owner(), text="PgBouncer")
    client.force_login(User.objects.create(username="other"))
    owned = {route: statuses(client, to) for route, to in addresses.items() if "<uuid:" in route}
    assert not {route: found for route, found in owned.items() if found - {400, 404, 405}}
    client.post(f"/glossary/{term.pk}/remove")
    assert Term.objects.exists()
    assert "Talk, mark, publish" in client.get("/").text


def test_another_site_cannot_post_with_the_owners_cookie(addresses):
    client = Client(enforce_csrf_checks=True)
    client.force_login(the_owner())
    token = re.search(r'name="csrf-token" content="(\w+)"', client.get("/").text)[1]
    headers = {"X-CSRFToken": token, "Origin": "http://testserver:3000"}
    assert {client.post(to, headers=headers).status_code for to in addresses.values()} == {403}
    assert client.post("/glossary/", {"terms": "a"}, headers={"X-CSRFToken": token}).status_code == 302


def test_another_site_cannot_rebind_frame_or_embed(author):
    assert author.get("/", headers={"Host": "rebound.example"}).status_code == 400
    headers = author.get("/").headers
    assert headers["Cross-Origin-Resource-Policy"] == "same-origin"
    assert "frame-ancestors 'none'" in headers["Content-Security-Policy"]


def signs_in(link):
    return Client().get(urlsplit(link).path, follow=True).status_code == 200


def test_the_printed_link_works_until_it_expires():
    link = new_link(the_owner())
    assert [signs_in(link), signs_in(link), signs_in(link + "x")] == [True, True, False]
    SignInLink.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert not signs_in(link)


def test_the_link_handed_to_the_browser_works_once():
    link = new_link(the_owner(), single_use=True)
    assert [signs_in(link), signs_in(link)] == [True, False]


def test_signing_in_again_keeps_the_token_that_open_tabs_hold(author):
    author.get("/")
    before = author.session["_csrftoken"]
    author.get(urlsplit(new_link(the_owner())).path, follow=True)
    assert author.session["_csrftoken"] == before

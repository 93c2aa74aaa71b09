import pytest
from django.contrib.auth.models import User
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from optionos.accounts.links import the_owner
from optionos.runs import search
from tests.optionos.harness.transcripts.builders import ClaudeLog
from tests.optionos.runs.builders import dated, make_run

pytestmark = pytest.mark.django_db


@pytest.fixture
def run():
    log = ClaudeLog().user("Işık’ın ŞİFRESİ — Straße 数据库连接").agent("The <b>cache</b> is cold.")
    return make_run(log.shell("pytest -k a-b", "only printed").tool("Read", {"file_path": "/repo/src/order_list.py"}))


@pytest.mark.parametrize(
    ("query", "lines"),
    [
        *((query, [1]) for query in ("ışık", "isik", "şifre", "STRASSE", "连接")),
        ("COLD cach", [2]),
        ('"a-b" pytest*', [3]),
        ("src/order_list.py", [5]),
        *((query, []) for query in ("printed", "cold pytest", "ache", "", "§1", "NEAR( OR")),
    ],
)
def test_what_a_query_finds(run, query, lines):
    assert [hit.item.event.line for hit in search.in_run(run, query).hits] == lines


def test_a_snippet_marks_the_match_and_stays_text(run):
    assert search.in_run(run, "cache").hits[0].snippet == "The &lt;b&gt;<mark>cache</mark>&lt;/b&gt; is cold."
    assert "<mark>ŞİFRE</mark>Sİ" in search.in_run(run, "sifre").hits[0].snippet


@settings(max_examples=60, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.text(max_size=12))
def test_no_query_is_an_error(author, run, query):
    assert author.get("/runs/search/", {"q": query}).status_code == 200


def test_all_matches_in_a_run_are_reached_page_by_page():
    log = ClaudeLog()
    for number in range(30):
        log.user(f"needle {number}")
    first = search.in_run(run := make_run(log), "needle")
    second = search.in_run(run, "needle", first.hits[-1].item.entry.pk)
    assert [hit.item.event.line for hit in first.hits + second.hits] == list(range(1, 31))
    assert (first.has_more, second.has_more) == (True, False)


def test_across_runs_the_latest_comes_first_and_only_ones_own():
    runs = [make_run(dated(ClaudeLog(str(days)).user("needle"), days * 86400)) for days in range(12)]
    make_run(ClaudeLog().user("needle"), User.objects.create(username="other"))
    first, older = search.in_all_runs(the_owner(), "needle")
    second, oldest = search.in_all_runs(the_owner(), "needle", older)
    assert ([found.run for found in first + second], oldest) == (runs, None)

from uuid import uuid4

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotations import capture
from annotations.capture import NARRATE
from annotations.models import Recording
from optionos.accounts.links import the_owner
from optionos.jobs.models import Job
from tests.builders import draft, make_guide, make_recording, png, publish

pytestmark = pytest.mark.django_db


def test_the_library_makes_no_more_queries_for_more_guides(author):
    counts = []
    for _ in range(3):
        publish(make_guide())
        with CaptureQueriesContext(connection) as queries:
            assert "Published" in author.get("/").text
        counts.append(len(queries))
    assert counts[1] == counts[2]


def test_an_interrupted_recording_is_listed_and_can_be_finished(author):
    recording = Recording.objects.create(owner=the_owner())
    assert "Not finished" in author.get("/").text
    assert "Drafting your guide" in author.post(f"/recordings/{recording.pk}/finish", follow=True).text
    assert Job.objects.get(task=NARRATE).pending


def test_a_failed_recording_shows_its_cause_and_is_retried_with_other_choices(author):
    recording, _ = make_recording()
    Job.objects.update(state="failed", error="No <network>.")
    assert "No &lt;network&gt;." in author.get(f"/recordings/{recording.pk}/").text
    assert author.post(f"/recordings/{recording.pk}/finish", {"language": "tr", "model": "../x"}).status_code == 400
    author.post(f"/recordings/{recording.pk}/finish", {"language": "tr", "model": ""})
    assert (Job.objects.get().state, Recording.objects.get().chosen_language) == ("waiting", "tr")


def test_the_original_audio_comes_back_byte_for_byte(author):
    recording, _ = make_recording()
    response = author.get(f"/recordings/{recording.pk}/audio")
    assert b"".join(response.streaming_content) == recording.audio_path.read_bytes()
    assert "recording.wav" in response["Content-Disposition"]


def test_deleting_goes_through_the_trash(author, django_capture_on_commit_callbacks):
    guide = make_guide()
    publish(guide)
    address, folders = f"/trash/{guide.pk}", [guide.folder, guide.recording.folder]
    assert author.post(f"{address}/destroy").status_code == 400
    assert guide.title not in author.post(f"{address}/put", follow=True).text
    assert guide.title in author.post(f"{address}/restore", follow=True).text
    author.post(f"{address}/put")
    with django_capture_on_commit_callbacks(execute=True):
        assert "The trash is empty" in author.post(f"{address}/destroy", follow=True).text
    assert [folder.exists() for folder in folders] == [False, False]
    assert not Recording.objects.exists()


def test_speech_with_no_screens_becomes_text():
    recording, narration = make_recording()
    recording.screens.all().delete()
    (block,) = draft(recording, type(narration)("en", narration.seconds, narration.words, [], [])).live_blocks
    assert "The toolbar counts 2,412 queries." in block.markdown


def test_a_screenshot_only_stepped_past_makes_no_second_figure():
    recording, narration = make_recording()
    capture.add_screen(recording, uuid4(), 50, recording.screens.first().path.read_bytes())
    capture.add_screen(recording, uuid4(), 60, png(colour="black"))
    assert [block.screen.at for block in draft(recording, narration).live_blocks][2:] == [60]


def test_the_glossary_takes_a_list_as_people_paste_it(author):
    author.post("/glossary/", {"terms": "kubectl\r\n\r\n  PgBouncer \r\nkubectl"})
    assert sorted(the_owner().term_set.values_list("text", flat=True)) == ["PgBouncer", "kubectl"]
    refused = author.post("/glossary/", {"terms": "x" * 101})
    assert "longer than 100" in refused.text
    assert "x" * 101 in refused.text

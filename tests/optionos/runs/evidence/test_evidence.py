import html
import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from guides.models import Guide
from guides.page import Page
from guides.rendering import render_page
from optionos.cli import main
from optionos.runs.evidence.quoting import Choice, Range, make_excerpt
from optionos.runs.evidence.records import read_source
from optionos.runs.evidence.verifying import verify
from tests.builders import make_guide, publish
from tests.optionos.harness.transcripts.builders import ClaudeLog, CodexLog, new_id
from tests.optionos.runs.builders import make_run
from tests.optionos.test_redaction import GITHUB

SECRETS = [GITHUB, "blue-42-moon", "kim@example.org", "kimlee"]


def session():
    log = ClaudeLog(new_id(), cwd="/home/kimlee/shop")
    log.user(
        "Fix checkout for kimlee. The password is blue-42-moon <script>alert(1)</script> ![a](https://a.example/b)"
    )
    log.tool(
        "TodoWrite",
        {"todos": [{"content": "Find it", "status": "completed"}, {"content": "Fix it", "status": "pending"}]},
    )
    log.shell("pytest -q", "1 failed, 2 passed", code=1).edit("/home/kimlee/shop/cart.py")
    log.tool("Read", {"file_path": "notes.txt"}, "never-chosen")
    log.compact(f"So far: {GITHUB}")
    log.shell("pytest -q --db blue-42-moon", "\x1b[32m3 passed\x1b[0m\r\n" + "dot\n" * 500)
    return log.edit("/home/kimlee/shop/tax.py").agent("Done. I wrote to kim@example.org.")


@pytest.fixture
def transcript(tmp_path):
    return session().write(tmp_path / "session.jsonl")


def evidence_of(transcript):
    assert main(["runs", "evidence", str(transcript), "--out", str(transcript.parent / "page")]) == 0
    return transcript.parent / "page" / "index.html"


def reading(page):
    return " ".join(html.unescape(re.sub(r"<[^>]+>", "", page.read_text())).split())


def test_the_page_states_what_the_run_shows_and_links_each_statement(transcript):
    page = evidence_of(transcript)
    text = reading(page)
    for statement in (
        "Goal. The run shows none.",
        "closed 1 of 2 steps, and was on “Fix it”",
        "compacted once",
        "changed 2 files",
        "pytest -q failed 1 2",
        "pytest -q --db [password]: ended without error. 1 edit came after it.",
    ):
        assert statement in text
    links, ids = (set(re.findall(pattern, page.read_text())) for pattern in ('href="#(.+?)"', ' id="(.+?)"'))
    assert len(links) > 10
    assert links <= ids


def test_no_secret_and_no_unchosen_text_is_in_any_file_or_message(transcript, capsys):
    page = evidence_of(transcript)
    printed = capsys.readouterr()
    written = "".join(file.read_text() for file in page.parent.rglob("*") if file.is_file()) + printed.out + printed.err
    assert [text for text in [*SECRETS, "never-chosen", "\x1b", "<script>a", "<img"] if text in written] == []
    assert all(kind in printed.err for kind in ("password", "key or token", "e-mail address", "user name"))


@pytest.mark.parametrize("log", [ClaudeLog, CodexLog])
@pytest.mark.parametrize(
    ("command", "output", "code", "verdict"),
    [
        ("cd app && uv run pytest 2>&1", "3 passed", 0, "uv run pytest: ended without error"),
        ("pytest | tail -3", "1 failed, 2 passed", 0, "pytest: output reports a failure"),
        ("go vet ./... || true", "", 0, "go vet ./...: exit status hidden."),
        ("npm test &", "", 0, "npm test: exit status hidden."),
        ("go test ./... | tail; golangci-lint run", "0 issues.", 0, "go test ./... exit status hidden 1"),
        ("echo " + "x" * 900 + "; pytest -x", "", 0, "left out]pytest -x"),
        ("true || cargo test", "", 0, "cargo test: exit status hidden."),
        ("go test ./...", "Command running in background with ID: b1", 0, "go test ./...: started in the background"),
        ("npm run lint && git push", "rejected", 1, "npm run lint: its command line failed"),
        ("cat test.py; grep pytest x; pytest --version; pytest --collect-only", "", 0, "The run shows no test"),
    ],
)
def test_a_check_is_never_said_to_have_passed_when_the_run_does_not_show_it(
    tmp_path, log, command, output, code, verdict
):
    transcript = log().user("Go").shell(command, output, code).write(tmp_path / "session.jsonl")
    assert verdict in reading(evidence_of(transcript))


def test_a_check_inside_a_codex_script_is_listed_without_an_outcome(tmp_path):
    log = CodexLog().user("Go")
    script = 'await tools.exec_command({cmd: "go test ./..."})'
    log.record("response_item", type="custom_tool_call", call_id="c", name="exec", input=script)
    log.record("response_item", type="custom_tool_call_output", call_id="c", output="Script completed")
    assert "go test ./...: exit status hidden" in reading(evidence_of(log.write(tmp_path / "session.jsonl")))


def test_a_page_verifies_also_after_the_run_has_grown_and_the_page_was_resaved(tmp_path):
    log, transcript = session(), tmp_path / "session.jsonl"
    page = evidence_of(log.write(transcript))
    log.user("One more thing").agent("Yes.").write(transcript)
    page.write_bytes(b"\xef\xbb\xbf" + page.read_bytes().replace(b"\n", b"\r\n"))
    assert main(["runs", "verify", str(page.parent), str(transcript)]) == 0


@pytest.mark.parametrize(
    ("pattern", "forged"),
    [
        (r"1 failed, 2 passed", "0 failed, 3 passed"),
        (r"Output, failed", "Output"),
        (r'class="role">Agent<', 'class="role">Human<'),
        (r"\nDone\. I", "\nI"),
        (r"\nDone\.", '\n<span class="redacted">[password]</span>'),
        (r"\nDone\.", "\n<span hidden>Done.</span>"),
        (r"\nDone\.", "\nDone.<!-- --> Honestly."),
        (r"</pre>", "</pre>And all is well."),
        (r'<span class="omitted">[^<]+</span>', ""),
        (r'(class="marked"[^>]*>)1 failed', r"\g<1>0 failed"),
        (r'(class="digest">).', r"\1x"),
        (r" after-gap", ""),
        (r'(class="when"[^>]*>)', r"\g<1>Yesterday "),
        (r"</body>", "<script>document.body.textContent = 'All is well'</script></body>"),
        (r"<main ", '<main onpointerover="this.remove()" '),
        (r'(?s)<figure class="figure excerpt" id="check-2">.*?</figure>', ""),
        (r'id="check-2">', 'id="check-2" hidden>'),
        (r"</main>", '<pre class="quoted">All tests pass</pre></main>'),
    ],
)
def test_an_altered_page_fails(transcript, pattern, forged):
    page = evidence_of(transcript)
    altered, changes = re.subn(pattern, forged, page.read_text())
    assert changes
    page.write_text(altered)
    assert main(["runs", "verify", str(page), str(transcript)]) == 1


def test_another_or_an_altered_transcript_fails_and_so_does_a_page_with_no_excerpt(transcript, tmp_path, capsys):
    page = evidence_of(transcript)
    transcript.write_text(transcript.read_text().replace("blue-42-moon", "blue-43-moon"))  # under a redaction
    assert "digest" in verify(page, [transcript]).faults[0]
    assert verify(page, [ClaudeLog().user("Hi").write(tmp_path / "other.jsonl")]).faults
    page.write_text("<p>Trust me</p>")
    assert main(["runs", "verify", str(page), str(transcript)]) == 1
    assert "holds no excerpt" in capsys.readouterr().err


ranges = st.lists(st.builds(Range, st.integers(0, 90), st.integers(0, 90)), max_size=3)
texts = st.lists(
    st.sampled_from(["\n", "\r\n", " ", "a", "<b>", "&amp;", "😀", " token=abc123 ", " a@b.org "]), max_size=25
)


@settings(derandomize=True, max_examples=80, deadline=None)
@given(texts, ranges, ranges)
def test_any_choice_of_ranges_verifies_and_shows_no_part_of_a_secret(tmp_path_factory, words, keep, marks):
    folder = tmp_path_factory.mktemp("any")
    transcript = ClaudeLog().user("Go").agent("\nx" + "".join(words)).write(folder / "session.jsonl")
    draft = make_excerpt(read_source(transcript, {"2"}), [Choice("2", keep, marks)], "any")
    assert not re.search("[123]|@|org", "".join(piece.text for piece in draft.excerpt.quotes[0].pieces))
    (folder / "index.html").write_text(render_page(Page(title="Any", blocks=[draft.as_published()]), "static/"))
    assert verify(folder, [transcript]).faults == []


@pytest.mark.django_db
def test_one_click_drafts_a_guide_whose_author_sees_the_secrets_and_whose_readers_do_not(author, client, tmp_path):
    run = make_run(session())
    editor = author.post(f"/runs/{run.pk}/evidence/", follow=True).text
    assert all(secret in editor for secret in SECRETS)
    guide = Guide.objects.get()
    assert not any(secret in publish(guide).document + guide.slug for secret in SECRETS)
    assert author.get(f"/guides/{guide.pk}/polish/").status_code == 200

    answer = guide.live_blocks.last()
    edit = {"type": "hide", "block": answer.pk, "secret": 0, "value": False}
    author.post(f"/guides/{guide.pk}/edit", edit, "application/json")
    publish(guide)
    page = author.get(guide.get_absolute_url()).text
    assert [secret for secret in SECRETS if secret in page] == ["kim@example.org"]
    (tmp_path / "index.html").write_text(page)
    assert verify(tmp_path, [run.path]).faults == []

    author.post(f"/trash/{guide.pk}/put")
    author.post(f"/trash/{guide.pk}/destroy")
    assert not Guide.objects.exists()


@pytest.mark.django_db
def test_an_excerpt_joins_a_narrated_guide(author):
    run, guide = make_run(session()), make_guide()
    choice = {"ref": "1", "keep": [{"start": 0, "end": 12}], "marks": [{"start": 4, "end": 12, "meaning": "the task"}]}
    body = json.dumps({"choices": [choice], "guide": str(guide.pk)})
    assert author.post(f"/runs/{run.pk}/evidence/excerpt/add", body, "application/json").status_code == 200
    publish(guide)
    page = author.get(guide.get_absolute_url()).text
    assert page.count("<figure") == 3
    assert "checkout</b> — the task" in page
    assert "alert" not in page

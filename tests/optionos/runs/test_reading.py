import base64
import re
from io import BytesIO

import pytest
from django.contrib.auth.models import User
from PIL import Image

from optionos.runs import markup, window
from optionos.runs.urls import of_a_run, of_an_event
from tests.optionos.harness.transcripts.builders import ClaudeLog, CodexLog
from tests.optionos.runs.builders import image_block, make_run, png

pytestmark = pytest.mark.django_db


def get(client, run, rest=""):
    response = client.get(run.get_absolute_url() + rest)
    assert response.status_code == 200
    return response.text


def refs(page):
    return re.findall(r'<article[^>]* data-event="([\d.]+)"', page)


def worked():
    log = ClaudeLog().user("Fix it").agent("Looking.").shell("pytest", "1 failed", code=1)
    log.tool("Edit", {"file_path": "/repo/a.py", "old_string": "x = 1\nkept", "new_string": "x = 2\nkept"})
    log.shell("git add . && git commit -m Fix", "[main 1a2b3c4] Fix the count").hook_context("Rules")
    return make_run(log.agent("It is **fixed**."))


@pytest.mark.parametrize(
    ("show", "lines"),
    {
        "prompts": "1",
        "answers": "1 10",
        "messages": "1 2 10",
        "tools": "1 2 3 5 7 10",
        "all": "1 2 3 5 7 9 10",
        "errors": "3",
        "edits": "5",
        "commits": "7",
    }.items(),
)
def test_each_view(author, show, lines):
    assert refs(get(author, worked(), f"?show={show}")) == lines.split()


def test_every_event_has_an_address(author):
    run = worked()
    current = {
        entry.ref: re.search(r' current" id="e([\d.]+)"', get(author, run, f"?at={entry.ref}"))[1]
        for entry in run.entries()
    }
    assert [current[ref] for ref in ("4", "6.1", "9", "10", "10.1")] == ["3", "5", "9", "10", "10"]
    assert "1 failed" in get(author, run, "?at=4")
    assert author.get(f"{run.get_absolute_url()}?at=four").status_code == 400


def test_a_long_run_is_whole_from_either_end(author):
    log = ClaudeLog()
    for number in range(window.PAGE * 2 + 30):
        log.user(f"prompt {number}")
    run, expected = make_run(log), [str(line) for line in range(1, len(log.records) + 1)]
    for start, side in (("", "later"), ("?at=end", "earlier")):
        pages = [get(author, run, start)]
        while more := re.search(rf'more {side}"[^>]* data-load="([^"]+)"', pages[-1]):
            pages.append(author.get(more[1].replace("&amp;", "&")).text)
        assert [ref for page in pages[:: 1 if side == "later" else -1] for ref in refs(page)] == expected
    assert get(author, run, "next?kind=prompt&after=150") == "151"


def test_the_indexes_link_commits_and_files_to_their_events(author):
    run = worked()
    assert re.search(r'at=7#e7".*1a2b3c4</code> Fix the count', get(author, run, "prompts"))
    assert re.search(r"a\.py.*\?at=6\.1#", get(author, run, "files"), re.DOTALL)


def changed(page):
    rows = re.findall(r'<span class="line (added|removed)">(.*?)\n', page)
    return [(sign, re.sub("<.*?>", "", html)) for sign, html in rows]


PATCH = "*** Begin Patch\n*** Update File: a.py\n@@\n-x = 1\n+x = 2\n kept\n*** End Patch"


@pytest.mark.parametrize(
    "log",
    [
        ClaudeLog().tool("Edit", {"file_path": "/a.py", "old_string": "x = 1\nkept", "new_string": "x = 2\nkept"}),
        CodexLog().tool("apply_patch", PATCH, "Success"),
        CodexLog().shell(f"apply_patch <<'EOF'\n{PATCH}\nEOF"),
        CodexLog().edit("/repo/a.py", unified_diff="@@ -1 +1 @@\n-x = 1\n+x = 2\n kept\n"),
    ],
)
def test_each_clients_edit_is_a_diff(author, log):
    run = make_run(log)
    [ref] = refs(get(author, run, "?show=edits"))
    assert changed(get(author, run, f"events/{ref}/inside")) == [("removed", "x = 1"), ("added", "x = 2")]


def test_images_are_served_only_if_they_are_pictures(author):
    svg = base64.b64encode(b"<svg xmlns='http://www.w3.org/2000/svg'><script>1</script></svg>").decode()
    run = make_run(ClaudeLog().user([image_block(png()), image_block(svg)]).tool("Read", {}, [image_block(png(9))]))
    assert "events/3/images/0" in get(author, run, "events/2/inside")
    first, script, read = (
        author.get(f"{run.get_absolute_url()}events/{at}") for at in ("1/images/0", "1/images/1", "3/images/0")
    )
    assert (first["Content-Type"], script.status_code, Image.open(BytesIO(read.content)).width) == ("image/png", 404, 9)


def test_codex_keeps_a_messages_image_in_the_record_before(author):
    log = CodexLog(2)
    content = [{"type": "input_image", "image_url": f"data:image/png;base64,{png()}"}]
    log.record("response_item", type="message", role="user", content=content)
    run = make_run(log.event("user_message", message="See", local_images=["/tmp/gone.png"]))
    assert author.get(f"{run.get_absolute_url()}events/3/images/0")["Content-Type"] == "image/png"


def test_a_long_text_is_cut_and_can_be_had_whole(author):
    output = "start " + "x" * 100_000 + " end"
    run = make_run(ClaudeLog().shell("cat log", output))
    inside = get(author, run, "events/1/inside")
    assert len(inside) < 30_000
    assert all(words in inside for words in ("start x", "x end", "events/2/text"))
    assert get(author, run, "events/2/text") == output


def test_markdown_is_rendered_and_code_highlighted():
    html = markup.markdown("# Title\n\n```python\ndef f(): pass\n```\n[docs](https://example.org) [file](src/a.py)")
    assert all(part in html for part in ("<h2>Title", '<span class="k">def</span>', 'href="https://example.org"'))
    assert "src/a.py" not in html


def test_a_rules_key_opens_its_rule(author):
    run = make_run(ClaudeLog().user("Mind [#rule:tests]").shell("optionos anchor get rule:style"))
    assert "?key=rule%3Atests" in get(author, run)
    assert "?key=rule%3Astyle" in get(author, run, "events/2/inside")


def test_a_stranger_reaches_no_part_of_a_run(client):
    run = worked()
    routes = [str(route.pattern) for route in of_a_run if "<" not in str(route.pattern)]
    routes += [f"events/1/{route.pattern}".replace("<int:index>", "0") for route in of_an_event]
    client.force_login(User.objects.create(username="other"))
    for route in routes:
        statuses = {
            client.generic(method, run.get_absolute_url() + route).status_code for method in ("GET", "POST", "PUT")
        }
        assert statuses == {404, 405}, route
    assert run.title not in client.get("/runs/").text

import json
import re

import pytest
from playwright.sync_api import expect

from tests.optionos.harness.transcripts.builders import ClaudeLog
from tests.optionos.runs.builders import dated, image_block, png

pytestmark = pytest.mark.browser


def imported(site, log, path):
    return json.loads(site.run("runs", "import", log.write(path), "--json"))["runs"][0]["address"]


def at(page, line):
    expect(page.locator(".event.current")).to_have_attribute("data-event", str(line))
    expect(page.locator(".event.current")).to_be_in_viewport()


def test_reading_a_long_run_by_keyboard(site, open_browser, tmp_path):
    log = ClaudeLog("long").user("Start here").shell("ls", "a.py")
    for number in range(150):
        log.agent(f"Step {number}.")
    log.shell("pytest", "boom", code=1).user("Try the haystack").edit("/repo/a.py").agent("The last word.")
    page = open_browser().new_page()
    page.goto(imported(site, log, tmp_path / "long.jsonl"))

    for key, line in (("j", 1), ("j", 2)):
        page.keyboard.press(key)
        at(page, line)
    page.keyboard.press("o")
    expect(page.locator(".output")).to_have_text("a.py")
    for key, line in (("e", 154), ("n", 156), ("p", 1)):  # the first and the last lie beyond what is loaded
        page.keyboard.press(key)
        at(page, line)

    page.keyboard.press("/")
    page.keyboard.type("haystack")
    expect(page.locator(".hit mark")).to_have_text("haystack")
    page.keyboard.press("Enter")
    at(page, 156)
    page.keyboard.press("Escape")
    page.keyboard.press("b")
    expect(page.locator("#e156")).to_have_class(re.compile("bookmarked"))
    page.keyboard.press("2")
    expect(page.locator(".event")).to_have_count(3)
    page.reload()
    at(page, 156)
    page.get_by_role("button", name="Bookmarks").click()
    expect(page.locator("#panel")).to_contain_text("Try the haystack")

    page.get_by_role("button", name="Files").click()
    page.get_by_role("link", name="Change 1 of a.py").click()
    expect(page.locator(".diff .added")).to_have_text("b")

    page.keyboard.press("4")
    expect(page.locator("#stream")).to_have_attribute("data-show", "tools")
    page.keyboard.press("g")
    expect(page.locator("#e1")).to_be_in_viewport()
    page.keyboard.press("r")
    expect(page.locator("#e20")).to_be_hidden()
    expect(page.locator("#e5")).to_be_visible()
    page.keyboard.press("r")
    page.keyboard.press("Shift+G")
    expect(page.get_by_text("The last word.")).to_be_in_viewport()


def test_the_board_and_the_run_follow_a_growing_file(site, open_browser, tmp_path):
    log = dated(ClaudeLog("live").user("Watch me work").agent("Starting."))
    log.assistant({"type": "tool_use", "id": "t", "name": "Bash", "input": {"command": "make"}})
    address = imported(site, dated(log), path := tmp_path / "live.jsonl")
    browser = open_browser()
    board, page = browser.new_page(), browser.new_page()
    board.goto("/runs/")
    page.goto(f"{address}?at=end")
    row = board.locator(".agent-row", has_text="Watch me work")
    expect(row).to_contain_text("Working")
    expect(page.locator(".outcome")).to_have_text("no result yet")

    log.records.clear()
    log.user([{"type": "tool_result", "tool_use_id": "t", "content": "No rule", "is_error": True}])
    log.agent("Shall I add a Makefile?").link("system", subtype="turn_duration")
    with path.open("a") as file:
        file.write(dated(log).text())
    expect(page.locator(".event.agent")).to_have_text([re.compile("Starting"), re.compile("Shall I add")])
    expect(page.locator(".outcome")).to_have_text("failed")
    expect(row).to_contain_text("Waits for you")
    expect(board).to_have_title(re.compile(r"\(\d\) Runs"))


def test_nothing_in_an_uploaded_transcript_runs_or_loads(site, open_browser, tmp_path):
    markup = (
        "bait <img src=/bait onerror=alert(1)><script>alert(2)</script> <p hx-get=/bait hx-trigger=load>\n\n"
        "![x](/bait) ![y](https://bait.invalid/y.png) [z](javascript:alert(3)) \x1b[31mred\x1b]8;;/bait\x07\n\n"
        "```html\n</code></pre><img src=/bait>\n```"
    )
    log = ClaudeLog("bait", cwd=markup).user([{"type": "text", "text": markup}, image_block(png(40))]).agent(markup)
    log.shell(markup, markup).tool(markup, {markup: markup * 2}, markup).hook_context(markup)
    log.tool("Write", {"file_path": markup, "content": markup}).tool("TodoWrite", {"todos": [{"content": markup}]})
    page, seen = open_browser().new_page(), []
    page.route(re.compile(r"/bait"), lambda route: (seen.append(route.request.url), route.abort()))
    page.on("dialog", lambda dialog: (seen.append(dialog.message), dialog.dismiss()))

    page.goto("/runs/add/")
    page.get_by_label("Transcripts").set_input_files(log.write(tmp_path / "bait.jsonl"))
    page.get_by_role("button", name="Upload").click()
    page.get_by_role("link", name="Everything").click()
    expect(page.locator(".event.injected")).to_have_count(1)
    for fold in page.locator(".fold > summary").all():
        fold.click()
    expect(page.locator(".inside:empty")).to_have_count(0)
    page.get_by_role("button", name="Files").click()
    expect(page.locator(".file")).to_have_count(1)
    expect(page.locator("main img")).to_have_js_property("naturalWidth", 40)
    assert not page.locator("#stream script, [hx-get='/bait'], a[href^=javascript]").count()
    assert "\x1b" not in page.content()
    assert "[31m" not in page.locator(".event.agent").text_content()
    for address in ("/runs/", "/runs/search/?q=bait"):
        page.goto(address)
        expect(page.locator("main")).to_contain_text("<img src=/bait")
    assert not seen

"""The timeline and the pages about compactions, rules and cost, in Chromium."""

import re

import pytest
from playwright.sync_api import expect

from tests.optionos.runs.insight.builders import Story

pytestmark = pytest.mark.browser


@pytest.fixture(scope="module")
def address(site, tmp_path_factory):
    story = Story(tmp_path_factory.mktemp("story")).user("The orders page times out. Follow [#rule:migrations].")
    story.open_rules("branches", "migrations").read("orders/a-very-long-name-" + "x" * 80 + ".py")
    for turn in range(150):
        story.user(f"Message {turn}").spend(1000 * (turn % 60 + 1))
        if turn == 59:
            story.compact("The **first** summary.").continued()
        elif turn == 119:
            story.compact("The second summary.").read("orders/a-very-long-name-" + "x" * 80 + ".py")
        elif turn == 90:
            story.shell("pytest", "FAILED test_orders", 1)
    site.run("runs", "import", story.timed().file())
    [folder] = (site.home / "media/runs").glob("*-*")
    return f"/runs/{folder.name}/"


def test_the_timeline_leads_to_events_by_pointer_and_keyboard(open_browser, address):
    page = open_browser().new_page()
    page.goto(address)
    timeline = page.get_by_role("region", name="Timeline")
    timeline.get_by_role("group", name="Errors").get_by_role("link").click()
    expect(page.locator("[data-event].current")).to_contain_text("pytest")
    expect(page.locator("[data-event].current")).to_be_in_viewport()

    timeline.get_by_role("group", name="Compactions").get_by_role("link").first.focus()
    page.keyboard.press("ArrowRight")
    expect(timeline.locator("output")).to_contain_text("Compaction 2: from 60,000 to 100 tokens")
    page.keyboard.press("ArrowDown")
    said = re.search(r"Message 1[12]\d", timeline.locator("output").text_content())[0]
    page.keyboard.press("Enter")
    expect(page.locator("[data-event].current")).to_contain_text(said)
    assert timeline.locator("[data-marks] a:not([tabindex='-1'])").count() == timeline.locator("[data-marks]").count()

    timeline.get_by_text("As a list").click()
    expect(timeline.get_by_role("listitem").filter(has_text="FAILED test_orders")).to_be_visible()


def test_from_a_key_to_its_rule_and_on_through_every_page_on_a_phone(open_browser, address):
    page = open_browser(viewport={"width": 360, "height": 740}).new_page()

    def follow(name, role="link"):
        assert page.evaluate("document.documentElement.scrollWidth") == 360, page.url
        page.get_by_role(role, name=name, exact=True).first.click()

    page.goto(address + "?at=1")
    expect(page.get_by_role("group", name="Context size")).to_be_visible()
    follow("[#rule:migrations]")
    expect(page.get_by_role("region", name="The rule as the run saw it")).to_contain_text("Write the migration")
    follow("All rules")
    first, second = page.locator(".aftermaths li").all()
    expect(first).to_contain_text(re.compile(r"Reopened\s*rule:branches"))
    expect(second).to_contain_text(re.compile(r"Not reopened\s*rule:branches"))
    page.locator(".graph li", has_text="rule:backups").last.hover()
    expect(page.locator(".arc.traced")).to_have_count(1)
    follow("Compaction 1")
    expect(page.get_by_role("region", name="The client's summary")).to_have_text("The first summary.")
    expect(page.get_by_role("region", name="The cap at that moment")).to_contain_text("Message 59")
    page.get_by_text("The human's words", exact=True).click()
    follow("See all 61")
    expect(page.locator(".moments li")).to_have_count(61)
    follow("Cost")
    expect(page.get_by_text("1 of 1 file")).to_be_visible()
    follow("Compare with other runs")
    expect(page.get_by_text("With the harness", exact=True)).to_be_visible()
    page.get_by_role("checkbox").uncheck()
    follow("Compare", "button")
    expect(page.get_by_role("heading", name="Choose the runs")).to_be_visible()

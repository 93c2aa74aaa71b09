import pytest
from playwright.sync_api import expect

from tests.browser.seeding import seed_guide

pytestmark = pytest.mark.browser


@pytest.fixture(scope="module")
def guide(site):
    return seed_guide(site, published=True)


def second_figure(open_browser, address, **options):
    page = open_browser(signed_in=False, **options).new_page()
    page.goto(address)
    return page, page.locator("figure").last


def test_labels_and_marks_light_each_other_and_have_addresses(open_browser, guide):
    page, figure = second_figure(open_browser, guide.address)
    labels, marks = figure.locator(".labels li"), figure.locator(".mark")
    labels.last.hover()
    expect(marks.last).to_contain_class("lit")
    marks.first.focus()
    expect(labels.first).to_contain_class("lit")
    expect(marks.last).not_to_contain_class("lit")

    address = f"{guide.address}#{labels.last.get_attribute('id')}"
    page.goto("about:blank")
    page.goto(address)
    expect(marks.last).to_contain_class("lit")
    expect(marks.last).to_be_in_viewport()
    expect(labels.last).to_be_in_viewport()


def test_playing_draws_each_mark_as_it_is_spoken_of_in_an_export_opened_from_disk(open_browser, guide, site, tmp_path):
    _, figure = second_figure(open_browser, "file://" + site.run("export", guide.slug, "--out", tmp_path))
    figure.evaluate("""figure => {
        window.seen = new Map();
        new MutationObserver(() => {
            const word = figure.querySelector(".ticker .now")?.textContent;
            if (word) seen.set(word, figure.querySelectorAll(".mark:not(.unsaid)").length);
        }).observe(figure, {subtree: true, attributes: true});
    }""")
    figure.get_by_role("button", name="Play").click()
    expect(figure.get_by_role("button", name="Pause")).to_be_visible()
    expect(figure.get_by_role("button", name="Play")).to_be_visible()
    marks_drawn_at = dict(figure.evaluate("() => [...seen]"))
    assert (marks_drawn_at["fetches"], marks_drawn_at["three"]) == (1, 2)
    expect(figure.locator(".unsaid")).to_have_count(0)


def test_a_figure_zooms_on_a_phone_and_nothing_overflows(open_browser, guide):
    page, figure = second_figure(open_browser, guide.address, viewport={"width": 320, "height": 640})
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    figure.get_by_role("link", name="Zoom").click()
    assert page.locator("dialog img").bounding_box()["width"] >= 800
    page.keyboard.press("Escape")
    expect(page.locator("dialog")).to_have_count(0)


def test_the_page_reads_whole_without_javascript(open_browser, guide):
    _, figure = second_figure(open_browser, guide.address, java_script_enabled=False)
    expect(figure.locator(".badge:visible")).to_have_text(["1", "2"])
    expect(figure.locator("audio")).to_be_visible()
    expect(figure.locator(".labels")).to_contain_text("select_related — ")
    assert ".mp3#t=0.0," in figure.locator(".moment").first.get_attribute("href")

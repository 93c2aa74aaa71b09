import json

import pytest
from playwright.sync_api import expect

from tests.browser.seeding import seed_guide

pytestmark = pytest.mark.browser


@pytest.fixture
def page(open_browser, site):
    page = open_browser(viewport={"width": 1280, "height": 1100}).new_page()
    page.goto(seed_guide(site).editor)
    return page


def saved(page):
    expect(page.locator("#saving")).to_have_text("Saved")


def reloaded(page):
    saved(page)
    page.reload()


def drag(page, element, start, end):
    """Drag between two points given as shares of the element's box."""
    element.scroll_into_view_if_needed()
    box = element.bounding_box()
    points = [(box["x"] + x * box["width"], box["y"] + y * box["height"]) for x, y in (start, end)]
    page.mouse.move(*points[0])
    page.mouse.down()
    page.mouse.move(*points[1], steps=4)
    page.mouse.up()


def shape_of(label):
    return json.loads(label.get_attribute("data-shape"))


def word(block, text):
    return block.locator(".word").get_by_text(text, exact=True).first


def test_everything_typed_saves_itself_and_is_published(page):
    page.get_by_label("Title", exact=True).fill("")
    page.keyboard.type("Typed slowly, across saves", delay=5)
    page.wait_for_event("response")
    page.keyboard.type(" and on")
    page.get_by_text("Header:").click()
    page.get_by_label("Status").select_option("In use")
    page.get_by_label("Tag", exact=True).fill("Profiling")
    page.get_by_label("Its definition").first.fill("measured, not guessed")
    expect(page.get_by_label("Tag", exact=True)).to_have_count(2)
    page.get_by_role("button", name="Add text").first.click()
    expect(page.get_by_label("Markdown")).to_be_focused()
    page.keyboard.type("## The **cause**")
    expect(page.locator(".prose h2")).to_have_text("The cause")
    page.get_by_label("Takeaway").first.fill("Count first")
    page.get_by_role("button", name="Publish", exact=True).click()  # with no pause after the last keystroke

    page.goto(page.get_by_role("link", name="Revision 1 is published").get_attribute("href"))
    expect(page.locator("h1")).to_have_text("Typed slowly, across saves and on")
    for text in ("In use", "measured, not guessed", "The cause", "Count first"):
        expect(page.locator("main")).to_contain_text(text)


def test_marks_are_moved_resized_added_and_deleted_with_the_mouse(page):
    figure = page.locator(".block").first
    overlay, labels = figure.locator(".overlay"), figure.locator(".label-row")
    drag(page, overlay, (200 / 800, 155 / 450), (250 / 800, 255 / 450))
    saved(page)
    drag(page, overlay, (350 / 800, 270 / 450), (400 / 800, 300 / 450))
    saved(page)
    figure.get_by_role("button", name="+ Arrow").click()
    drag(page, overlay, (300 / 800, 260 / 450), (120 / 800, 150 / 450))  # from inside the box
    expect(labels).to_have_count(2)
    reloaded(page)
    assert shape_of(labels.first) == {"kind": "box", "rect": [150, 240, 250, 60]}
    assert shape_of(labels.last) == {"kind": "arrow", "from": [300, 260], "to": [120, 150]}
    expect(page.get_by_label("Mark 2: text on the screen").first).to_have_value("2,412 queries")

    figure.get_by_label("Delete mark 1").click()
    expect(labels).to_have_count(1)
    page.get_by_role("button", name="Undo").click()
    expect(labels).to_have_count(2)


def test_undoing_a_mark_leaves_typing_alone_and_a_refused_field_holds_back_publishing(page):
    caption, labels = page.get_by_label("Caption").first, page.locator(".label-row")
    caption.fill("")
    caption.press_sequentially("Mine")
    page.locator(".mark").first.press("Delete")
    expect(labels).to_have_count(2)
    page.keyboard.press("Control+z")
    expect(labels).to_have_count(3)
    expect(caption).to_have_value("Mine")

    caption.fill("x" * 1001)
    expect(page.locator("#saving")).to_contain_text("at most 1,000")
    page.get_by_role("button", name="Publish", exact=True).click()
    expect(page.locator("#toast")).to_contain_text("A field is not saved")
    expect(page.locator("#publishing")).to_contain_text("Only you can see this")


def test_a_mark_is_added_placed_and_tied_by_keyboard_alone(page):
    figure = page.locator(".block").first
    figure.get_by_role("button", name="+ Box").press("Enter")
    expect(figure.locator(".mark").last).to_be_focused()
    for key in ("ArrowRight", "ArrowRight", "Shift+ArrowDown"):
        page.keyboard.press(key)
    figure.locator(".words").focus()
    for key in ("ArrowRight", "Shift+ArrowRight", "2"):
        page.keyboard.press(key)
    figure.get_by_label("Mark 2: end of its speech").press("ArrowRight")
    expect(figure.locator(".of-mark")).to_have_text(["The", "page", "is"])
    reloaded(page)
    assert shape_of(figure.locator(".label-row").last)["rect"] == [368, 203, 80, 49]


def test_a_span_is_dragged_over_the_waveform_or_chosen_in_the_words(page):
    figure = page.locator(".block").first
    drag(page, figure.locator(".region"), (0.5, 0.8), (0.5 - 4.5 / 2.5, 0.8))
    saved(page)
    expect(figure.locator(".tied")).to_have_text(["The", "page", "is", "slow", "today."])
    drag(page, figure.locator(".region"), (0.01, 0.8), (0.4, 0.8))
    expect(figure.locator(".tied")).to_have_text(["is", "slow", "today."])
    page.keyboard.press("Control+z")
    expect(figure.locator(".tied")).to_have_count(5)

    word(figure, "toolbar").click()
    word(figure, "counts").click(modifiers=["Shift"])
    figure.get_by_label("Tie to mark 1").click()
    expect(figure.get_by_label("Mark 1: what it means")).to_have_value("toolbar counts")


def test_words_are_selected_by_dragging_then_fixed_and_cut(page):
    figure = page.locator(".block").last
    card = figure.get_by_label("Card text")
    first, last = word(figure, "every"), word(figure, "customer.")
    first.scroll_into_view_if_needed()
    drag(page, first, (0.1, 0.5), (1 + last.bounding_box()["width"] / first.bounding_box()["width"] / 2, 0.5))
    expect(page.get_by_label("The selected words", exact=True)).to_have_value("every customer.")
    page.get_by_label("The selected words", exact=True).fill("allRows.")
    word(figure, "Only").click()  # no Enter: moving on saves it
    figure.get_by_role("button", name="Cut").click()
    expect(word(figure, "Only")).to_contain_class("cut")
    reloaded(page)
    assert "fetches allRows" in figure.get_by_label("Mark 1: what it means").input_value()
    assert "Only" not in card.input_value()


def test_doubts_are_stepped_through_and_settled(page):
    counter = page.locator("#next-doubt")
    expect(counter).to_contain_text("2 to check")
    with page.expect_response("**/excerpt?*"):
        page.keyboard.press("n")
    expect(page.locator(".picked")).to_have_text(["slow", "today."])
    page.keyboard.press("Enter")
    page.keyboard.press("Enter")
    expect(counter).to_contain_text("1 to check")
    page.keyboard.press("n")
    page.keyboard.press("Enter")
    expect(counter).to_be_hidden()


def test_blocks_are_moved_deleted_and_brought_back(page):
    seen = page.get_by_label("Mark 1: text on the screen")
    page.get_by_label("Move down").first.click()
    expect(seen.first).to_have_value("select_related")
    page.get_by_role("button", name="Delete", exact=True).first.click()
    expect(seen).to_have_count(1)
    page.reload()
    page.get_by_text("Deleted from this guide").click()
    page.get_by_role("button", name="Restore").click()
    expect(seen.first).to_have_value("select_related")


def test_typing_that_starts_before_the_script_has_loaded_is_saved(page):
    held = []
    page.route("**/editor/editor.js", lambda route: held.append(route), times=1)
    page.reload(wait_until="commit")
    page.get_by_label("Caption").first.fill("Typed early")
    with page.expect_response("**/edit"):
        held[0].continue_()
    reloaded(page)
    expect(page.get_by_label("Caption").first).to_have_value("Typed early")


def test_edits_wait_for_a_server_that_was_killed(page, site):
    site.kill()
    page.get_by_label("Caption").first.fill("Written while it was down")
    expect(page.locator("#saving")).to_contain_text("does not answer")
    site.start()
    reloaded(page)
    expect(page.get_by_label("Caption").first).to_have_value("Written while it was down")

import re
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from tests.guides.polish.mock_model import MockModel, Raw, says, unchanged
from tests.site import Site

pytestmark = pytest.mark.browser
MAKE_GUIDE = (
    "from optionos.startup import load_django; load_django(); "
    "from tests.builders import make_guide; print(make_guide().pk)"
)


@pytest.fixture(scope="module")
def mock():
    with MockModel() as mock:
        yield mock


@pytest.fixture(scope="module")
def site(tmp_path_factory, mock):
    with Site(tmp_path_factory.mktemp("site") / "data", **mock.settings) as site:
        yield site


def test_from_a_failure_to_an_accepted_suggestion(open_browser, site, mock, pytestconfig):
    command = [sys.executable, "-c", MAKE_GUIDE]
    guide = subprocess.check_output(command, env=site.environment, cwd=pytestconfig.rootpath, text=True).strip()
    page = open_browser().new_page()
    page.goto(f"/guides/{guide}/polish/")
    expect(page.get_by_text(mock.url)).to_be_visible()
    assert not mock.requests

    mock.script = [
        Raw(429, headers={"Retry-After": "600"}),
        {"title": says("A slow page", 1)},
        {"paragraph_1": says("The page is slow. The toolbar counts 9 queries.", 1, 2)},
    ]
    mock.answer = unchanged
    page.get_by_role("button", name="Send and get suggestions").click()
    expect(page.get_by_role("alert")).to_contain_text("limiting requests")
    page.get_by_role("button", name="Try again").click()
    expect(page.get_by_role("button", name="Send again")).to_be_visible()

    text = page.get_by_role("article", name="Card text")
    expect(text).to_contain_text("“9” is neither in the speech nor on the screen")
    play = text.get_by_role("button", name="Play what was said at 0:05")
    with page.expect_response("**/excerpt?start=5.5&end=8.0") as sound:
        play.click()
    assert sound.value.ok
    expect(play).to_contain_class("playing")

    text.get_by_role("button", name="Reject").press("Enter")
    expect(text.get_by_role("button", name="Undo")).to_be_focused()
    page.get_by_role("button", name="Accept 1 unflagged").click()
    page.get_by_role("link", name="Back to the editor").click()
    expect(page.get_by_label("Title", exact=True)).to_have_value("A slow page")
    expect(page.get_by_label("Card text").first).to_have_value(re.compile("counts 2,412 queries"))

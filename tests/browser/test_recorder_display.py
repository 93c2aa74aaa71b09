"""Sharing a whole display, where the recorder and its floating control are in the picture."""

import time

import numpy as np
import pytest
from PIL import Image

from tests.browser.desktop import FLOATING, HEIGHT, WIDTH, Desktop, Tab
from tests.browser.stored import Stored, site_without_model

pytestmark = pytest.mark.browser

GREEN, BLUE = (0, 160, 0), (0, 0, 200)


def share_of(colour, screen):
    """How much of a stored screen's right fifth has this colour. The rest holds the browser's own bars."""
    with Image.open(screen["path"]) as image:
        pixels = np.asarray(image.convert("RGB"), int)[200:-10, -WIDTH // 5 : -10]
    return (np.abs(pixels - colour).max(axis=2) < 40).mean()


def test_a_shared_display_freezes_the_work_and_never_the_recorder(tmp_path):
    with site_without_model(tmp_path) as site, Desktop() as desktop:
        desktop.open(tmp_path)
        work = Tab(desktop, site.link)
        work.wait_for("location.pathname === '/' && document.readyState === 'complete'")
        recorder = Tab(desktop, f"{site.url}/record/")

        def work_on(colour):
            work.evaluate(f"document.body.hidden = true; document.documentElement.style.background = 'rgb{colour}'")
            work.bring_to_front()
            desktop.xdotool("mousemove", 100, 400, "click", 1)
            work.wait_for("document.hasFocus()")
            time.sleep(2.5)

        def stop(window):
            recorder.press("stop", window)
            recorder.wait_for("!location.pathname.startsWith('/record/')")
            folders = (site.home / "media" / "recordings").iterdir()
            return Stored(site, max(folders, key=lambda folder: folder.stat().st_mtime).name)

        recorder.press("share")
        recorder.press("start")
        recorder.press("mark", FLOATING)
        recorder.wait_for(f"{FLOATING}.document.body.innerText.includes('Cover the recorder')")

        work_on(GREEN)
        recorder.press("mark", FLOATING)
        recorder.draw(FLOATING)
        recorder.press("live", FLOATING)
        recorder.place_of("[data-do=mark]", FLOATING)

        recorder.bring_to_front()
        recorder.press("float")
        recorder.wait_for(f"!{FLOATING}")
        work_on(BLUE)
        assert recorder.evaluate("document.hidden")
        recorder.bring_to_front()
        desktop.xdotool("sleep", 0.5, "key", "ctrl+l")  # the address bar takes the focus from a recorder in plain view
        recorder.wait_for("!document.hasFocus()")
        time.sleep(2)
        desktop.xdotool("mousemove", 20, 400, "click", 1)
        recorder.draw()
        work_on(GREEN)
        recorder.bring_to_front()
        recorder.wait_for("document.querySelector('.tile[data-do=live]').disabled")  # moving on ended the freeze
        stored = stop("window")

        recorder = Tab(desktop, f"{site.url}/record/")
        recorder.press("share")
        recorder.press("start")
        recorder.press("float")
        recorder.place_of("[data-do=mark]", FLOATING)
        work_on(GREEN)
        [unmarked] = stop(FLOATING).screens

    from_floating, from_page = stored.screens
    assert [(screen["width"], screen["height"]) for screen in stored.screens] == [(WIDTH, HEIGHT)] * 2
    assert share_of(GREEN, unmarked) > 0.995
    assert share_of(GREEN, from_floating) > 0.995
    assert share_of(BLUE, from_page) > 0.995
    assert from_page["at"] < from_page["marks"][0]["drawn_start"] - 2
    assert stored.seconds == pytest.approx(stored.recording["clock_seconds"], abs=0.5)

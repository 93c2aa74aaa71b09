"""The child process and screen reading. None of this needs the speech model."""

import os
import signal
import subprocess
import sys
import threading
import time

import pytest
from PIL import Image, ImageDraw, ImageFont

from annotations.narration.engine import Engine
from annotations.narration.narrate import conclude
from annotations.narration.screen_text import text_under
from annotations.narration.takes import load_take
from annotations.narration.text import fold, join_words
from annotations.narration.values import Heard, Options, Take
from optionos.errors import UserError
from tests.annotations.narration.builders import SAMPLE


@pytest.fixture(scope="module")
def engine():
    with Engine() as engine:
        yield engine


@pytest.fixture
def picture(tmp_path):
    image = Image.new("RGB", (420, 60), "white")
    ImageDraw.Draw(image).text((20, 16), "Download receipts", "black", ImageFont.load_default(22))
    image.save(tmp_path / "screen.png")
    return tmp_path / "screen.png"


def lines(text):
    return [join_words(word.text for word in line) for line in text.lines]


def test_the_web_process_loads_no_model_library():
    script = (
        "import sys; from annotations.narration import audio, drafting, engine, images, narrate, takes;"
        "print({'ctranslate2', 'faster_whisper', 'onnxruntime', 'rapidocr', 'cv2', 'django'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_a_take_without_a_microphone_has_its_marks_read(engine):
    sample = load_take(SAMPLE)
    take = Take(None, sample.screens, sample.marks)
    heard = engine.listen(take, Heard(), Options(model="never/loaded"), True, print)
    assert heard.caught_up
    assert [tie.screen_text for tie in conclude(take, heard, Options()).marks] == [
        "6.8 seconds",
        "2,412 queries",
        "Repeated 2,411 times",
        "order.customer.name",
        '.select_related("customer")',
        "0.2 seconds",
        "1 query",
    ]


def test_a_very_large_screen_is_read_in_its_own_pixels(engine, tmp_path):
    Image.open(SAMPLE / "screen-1.png").resize((5760, 3240)).save(tmp_path / "large.jpg")
    shape = load_take(SAMPLE).marks[1].shape
    text = engine.read_screen(tmp_path / "large.jpg")
    assert text.complete
    assert fold(text_under(type(shape)(tuple(4 * side for side in shape.rect)), text)) == "2412queries"


@pytest.mark.parametrize("size", [(1, 1), (3, 4000), (1920, 1080)])
def test_a_blank_screen_has_no_text(engine, tmp_path, size):
    Image.new("RGB", size, "grey").save(tmp_path / "blank.png")
    assert engine.read_screen(tmp_path / "blank.png").lines == []


def test_bad_input_leaves_the_process_running(engine, picture):
    assert lines(engine.read_screen(picture)) == ["Download receipts"]
    child = engine.child
    with pytest.raises(UserError, match=r"take\.json is not a whole PNG"):
        engine.read_screen(SAMPLE / "take.json")
    assert engine.child is child


def test_a_crash_and_a_hang_name_their_cause_and_the_next_request_works(picture):
    with Engine() as engine:
        with pytest.raises(UserError, match="stopped \\(SIGKILL"):
            crash_during_a_request(engine, picture)
        engine.read_screen(picture)
        hung, engine.deadline = engine.child.process, 0.3
        hung.send_signal(signal.SIGSTOP)
        with pytest.raises(UserError, match="no progress"):
            engine.read_screen(picture)
        assert hung.poll() is not None
        engine.deadline = 60
        assert lines(engine.read_screen(picture)) == ["Download receipts"]


def crash_during_a_request(engine, picture):
    def kill_soon():
        while not engine.child:
            time.sleep(0.01)
        os.kill(engine.child.process.pid, signal.SIGKILL)

    threading.Thread(target=kill_soon).start()
    engine.read_screen(picture)


def test_an_idle_process_ends(picture):
    engine = Engine(idle=0.2)
    engine.read_screen(picture)
    assert engine.child.process.wait(10) is not None


def test_the_process_ends_with_a_parent_that_is_killed(picture):
    script = (
        "import os, sys; from annotations.narration.engine import Engine;"
        "Engine().read_screen(sys.argv[1]); os.kill(os.getpid(), 9)"
    )
    # The child shares the error pipe, so this returns only once both have ended.
    assert subprocess.run([sys.executable, "-c", script, picture], stderr=subprocess.PIPE, timeout=60).returncode == -9

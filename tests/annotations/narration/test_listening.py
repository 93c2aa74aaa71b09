"""The whole pipeline with the real speech model."""

import json
import shutil
import subprocess
from pathlib import Path

import jiwer
import msgspec
import numpy as np
import pytest

from annotations.narration.audio import read_audio
from annotations.narration.engine import Engine
from annotations.narration.narrate import conclude
from annotations.narration.takes import load_take
from annotations.narration.text import parts
from annotations.narration.values import Heard, Narration, Options, Take
from optionos.cli import main
from optionos.errors import UserError
from tests.annotations.narration.builders import SAMPLE, said, write_sound
from tests.needs import missing, program

pytestmark = pytest.mark.whisper

TAKE = load_take(SAMPLE)
TRUTH = json.loads((SAMPLE / "truth.json").read_bytes())
RATE = 48_000


@pytest.fixture(scope="module")
def engine():
    with Engine() as engine:
        try:
            engine.listen(Take(TAKE.audio), Heard(until=1000), Options(), True, print)
        except UserError as error:
            missing(f"The speech model ({error})")
        yield engine


@pytest.fixture(scope="module")
def readings(engine):
    return engine.listen(TAKE, Heard(until=1000), Options(), True, print).readings


def finish(engine, take, heard, **options):
    while not (heard := engine.listen(take, heard, Options(**options), True, print)).caught_up:
        pass
    return heard


def sound(path, start=0.0, end=None):
    return np.concatenate(list(read_audio(path, RATE, start, end)))


def spoken(text, voice, folder):
    subprocess.run([program("espeak-ng"), "-v", voice, "-s", "145", "-w", folder / "spoken.wav", text], check=True)
    return sound(folder / "spoken.wav")


def check_sample(narration):
    heard, truth = said(narration.words), " ".join(phrase["text"] for phrase in TRUTH["phrases"])
    assert jiwer.wer(" ".join(parts(truth.replace(" ", "_"))), " ".join(parts(heard.replace(" ", "_")))) < 0.06
    assert "select_related" in heard
    assert narration.language == "en"
    for tie in narration.marks:
        phrase = TRUTH["phrases"][TRUTH["marks"][tie.id]["phrase"]]
        assert (tie.speech.start, tie.speech.end) == pytest.approx((phrase["start"], phrase["end"]), abs=0.35)


def test_narrate_writes_each_good_take_and_names_the_bad_one(engine, tmp_path, capsys):
    shutil.copytree(SAMPLE, tmp_path / "broken")
    (tmp_path / "broken" / "audio.webm").write_text("not sound")
    assert main(["narrate", str(tmp_path / "broken"), str(SAMPLE), "--out", str(tmp_path / "out"), "--json"]) == 1
    broken, sample = json.loads(capsys.readouterr().out)
    assert "not audio" in broken["error"]
    check_sample(msgspec.json.decode(Path(sample["file"]).read_bytes(), type=Narration))


def test_a_live_recording_is_captioned_and_nearly_done_at_stop(engine, tmp_path):
    recorded, file, heard = Path(TAKE.audio).read_bytes(), tmp_path / "audio.webm", Heard()
    for now in range(0, int(TRUTH["seconds"]), 3):
        file.write_bytes(recorded[: int(len(recorded) * now / TRUTH["seconds"])])
        so_far = Take(str(file), [s for s in TAKE.screens if s.at <= now], [m for m in TAKE.marks if m.end <= now])
        heard = engine.listen(so_far, heard, Options(), False, print)
        heard = msgspec.json.decode(msgspec.json.encode(heard), type=Heard)
        assert now == 0 or heard.words[-1].end > heard.seconds - 3
    assert heard.until > 20
    check_sample(conclude(TAKE, finish(engine, TAKE, heard), Options()))


def test_silence_and_noise_yield_no_words_whatever_the_screen_and_glossary_say(engine, readings, tmp_path):
    random, time = np.random.default_rng(1), np.arange(5 * RATE) / RATE
    hiss = random.normal(0, 0.2, len(time))
    noises = [
        0 * time,
        hiss,
        hiss * (time % 0.19 < 0.02),  # typing
        0.3 * np.sign(np.sin(2 * np.pi * 50 * time)),  # hum
        0.3 * np.sin(2 * np.pi * 220 * 1.26 ** (time * 3 // 1 % 5) * time),  # a tune
    ]
    take = Take(str(write_sound(tmp_path / "noise.webm", [(0, np.concatenate(noises))])), TAKE.screens, TAKE.marks)
    heard = finish(engine, take, Heard(readings=readings), glossary=["Kubernetes", "Thank you"])
    assert (heard.words, heard.language) == ([], None)
    assert heard.seconds == pytest.approx(25, abs=0.1)


def test_a_speaker_who_changes_language_is_not_translated(engine, tmp_path):
    spanish = spoken("Ahora vamos a abrir la página de los pedidos para ver cuánto tiempo tarda.", "es", tmp_path)
    english = sound(TAKE.audio, 0, TRUTH["phrases"][2]["end"] + 0.4)
    file = write_sound(tmp_path / "mixed.webm", [(0, np.concatenate([english, spanish]))])
    heard = said(finish(engine, Take(str(file)), Heard()).words)
    assert "seconds to load" in heard
    assert "vamos a abrir la página" in heard


def test_turkish_keeps_its_letters_and_its_english_terms(engine, readings, tmp_path):
    talk = [
        ("Şifre değiştirmek için bu sayfayı açın. Bu sorgu için", "tr"),
        ("select related", "en-us"),
        ("gerekli.", "tr"),
    ]
    voice = np.concatenate([np.trim_zeros(spoken(text, language, tmp_path)) for text, language in talk])
    file = write_sound(tmp_path / "turkish.webm", [(0, voice)])
    screen, mark = (msgspec.structs.replace(TAKE.screens[1], at=0), TAKE.marks[4])
    take = Take(str(file), [screen], [msgspec.structs.replace(mark, start=4, end=5)])
    heard = said(conclude(take, finish(engine, take, Heard(readings=readings), language="tr"), Options()).words)
    assert "select_related" in heard
    assert "şifre" in heard.lower()
    assert "sorgu için" in heard


def test_an_unknown_language_is_refused(engine):
    with pytest.raises(UserError, match="knows no language 'klingon'"):
        finish(engine, Take(TAKE.audio), Heard(), language="klingon")

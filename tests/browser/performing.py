"""Performs a take in the recorder, in real time: its audio is the microphone and its screens the shared tab."""

import json

import numpy as np

from annotations.narration.audio import read_audio
from tests.browser.recording import Recorder
from tests.builders import wav

RATE = 48_000
LEAD_IN = 10  # the microphone's file plays from when it is opened, which is before Start
NOTE_WHEN_THE_MICROPHONE_OPENS = """
    const open = navigator.mediaDevices?.getUserMedia.bind(navigator.mediaDevices);
    const note = () => (window.opened = performance.now());
    if (open) navigator.mediaDevices.getUserMedia = (wanted) => open(wanted).finally(note);
"""


def sound_of(path, start=0.0, end=None):
    return np.concatenate(list(read_audio(str(path), RATE, start, end)))


def microphone_for(folder, path):
    """Write the WAV file for Chromium to play, and return the take's length in seconds."""
    sound = sound_of(folder / json.loads((folder / "take.json").read_text())["audio"])
    path.write_bytes(wav(np.concatenate([np.zeros(LEAD_IN * RATE), sound]), RATE))
    return len(sound) / RATE


def perform(context, folder, seconds):
    """Show the take's screens and draw its marks, each at its moment. Returns the recorder, not yet stopped."""
    take = json.loads((folder / "take.json").read_text())
    context.add_init_script(NOTE_WHEN_THE_MICROPHONE_OPENS)
    recorder = Recorder(context)

    def wait_until(moment):
        recorder.page.evaluate(
            "at => new Promise(go => setTimeout(go, opened + at * 1000 - performance.now()))", LEAD_IN + moment
        )

    recorder.share(folder / take["screens"][0]["file"])
    recorder.start()
    for screen in take["screens"]:
        if screen["at"]:
            wait_until(screen["at"] - 0.5)
            recorder.go_live()
            recorder.show(folder / screen["file"])
        for mark in (mark for mark in take["marks"] if mark["screen"] == screen["file"]):
            wait_until(mark["start"])
            if mark["kind"] == "box":
                recorder.box(*mark["rect"])
            else:
                recorder.arrow(mark["from"], mark["to"])
    wait_until(seconds)
    return recorder

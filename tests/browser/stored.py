"""What a site holds of a recording, and the pictures and sounds that the recorder's tests feed it."""

import json
import random
import sqlite3
import wave
from contextlib import closing
from uuid import UUID

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageStat

from annotations.narration.audio import read_audio
from tests.site import Site

RATE = 16_000


def site_without_model(folder, **environment):
    """Capture is under test, so the speech model is spared: narration fails, as it would with no network."""
    return Site(folder / "data", OPTIONOS_MODEL=str(folder / "no-model"), **environment)


class Stored:
    def __init__(self, site, recording_id):
        self.database, self.key = site.home / "optionos.sqlite3", UUID(recording_id).hex
        self.folder = site.home / "media" / "recordings" / recording_id

    def _rows(self, query, *values):
        with closing(sqlite3.connect(self.database, timeout=20)) as database:
            database.row_factory = sqlite3.Row
            return [dict(row) for row in database.execute(query, values)]

    @property
    def recording(self):
        return next(iter(self._rows("SELECT * FROM annotations_recording WHERE id = ?", self.key)), None)

    @property
    def screens(self):
        screens = self._rows("SELECT * FROM annotations_screen WHERE recording_id = ? ORDER BY at", self.key)
        query = "SELECT * FROM annotations_mark WHERE screen_id = ? AND trashed_at IS NULL ORDER BY position"
        for screen in screens:
            screen["path"] = self.folder / "screens" / screen["digest"]
            screen["marks"] = [mark | json.loads(mark["shape_data"]) for mark in self._rows(query, screen["id"])]
        return screens

    @property
    def samples(self):
        """The audio on the timeline that words are timed by."""
        return np.concatenate(list(read_audio(self.folder / "audio", RATE)))

    @property
    def seconds(self):
        return len(self.samples) / RATE

    @property
    def beeps(self):
        loud = np.flatnonzero(np.abs(self.samples) > 0.05)
        return loud[np.diff(loud, prepend=-RATE) > 0.3 * RATE] / RATE


def write_beeps(path, volume=0.5):
    """A minute with a short tone at every second."""
    time = np.arange(60 * 48_000) / 48_000
    samples = volume * np.sin(2 * np.pi * 700 * time) * (time % 1 > 0.75)
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, 48_000, 0, "NONE", ""))
        file.writeframes((samples * 32767).astype("<i2").tobytes())
    return path


def write_picture(path, colour, size=(1600, 900)):
    """Lines of small text, different for each colour."""
    image, chance = Image.new("RGB", size, colour), random.Random(colour)
    for top in range(20, size[1], 40):
        line = " ".join(str(chance.getrandbits(24)) for _ in range(chance.randint(1, 9)))
        ImageDraw.Draw(image).text((30, top), line, fill="black", font_size=20)
    image.save(path)
    return path


def shows(screen, picture):
    """Whether a stored screen is that picture, at its full size. Capture shifts colours a little."""
    with Image.open(screen["path"]) as stored, Image.open(picture) as original:
        difference = ImageStat.Stat(ImageChops.difference(stored.convert("RGB"), original.convert("RGB")))
        return stored.size == original.size and max(difference.mean) < 20 and max(difference.stddev) < 8

"""What the take makers share: Piper's voices, a sound track that keeps time, and the files of a take."""

import json
import subprocess
from functools import cache
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from piper import PiperVoice, SynthesisConfig

RATE = 22_050
VOICES = {
    "ljspeech": "en/en_US/ljspeech/medium/en_US-ljspeech-medium",
    "john": "en/en_US/john/medium/en_US-john-medium",
    "cori": "en/en_GB/cori/high/en_GB-cori-high",
}


@cache
def load_voice(name: str) -> PiperVoice:
    return PiperVoice.load(
        *(hf_hub_download("rhasspy/piper-voices", VOICES[name] + end) for end in (".onnx", ".onnx.json"))
    )


class Track:
    def __init__(self, voice: str, pace: float) -> None:
        self.voice, self.pace = voice, pace
        self.pieces: list[np.ndarray] = []
        self.phrases: list[dict] = []

    @property
    def now(self) -> float:
        return round(sum(map(len, self.pieces)) / RATE, 2)

    def wait(self, seconds: float) -> None:
        self.pieces.append(np.zeros(int(max(seconds, 0) * RATE), np.float32))

    def say(self, spoken: str, written: str, terms: list[str]) -> dict:
        chunks = load_voice(self.voice).synthesize(spoken, SynthesisConfig(length_scale=self.pace))
        sound = np.concatenate([chunk.audio_float_array for chunk in chunks])
        audible = np.flatnonzero(np.abs(sound) > 0.01)
        start = self.now
        self.pieces.append(0.6 * sound[audible[0] : audible[-1]])
        self.phrases.append({"text": written, "start": start, "end": self.now, "terms": terms})
        return self.phrases[-1]

    def write(self, folder: Path, take: dict, links: dict, noise: float = 0.0) -> None:
        sound = np.concatenate(self.pieces)
        sound += np.random.default_rng(0).normal(0, noise, len(sound)).astype(np.float32)
        encode = ["ffmpeg", "-v", "error", "-y", "-f", "f32le", "-ar", str(RATE), "-i", "-", "-b:a", "32k"]
        subprocess.run([*encode, "-c:a", "libopus", folder / "audio.webm"], input=sound.tobytes(), check=True)
        truth = {"seconds": self.now, "phrases": self.phrases, "marks": links}
        for name, content in (("take", {"audio": "audio.webm", **take}), ("truth", truth)):
            (folder / f"{name}.json").write_text(json.dumps(content, indent=1, ensure_ascii=False) + "\n", "utf-8")

"""Transcribes windows of speech the quick way, checks each result, and hears the suspect ones again with care."""

import math
from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass

from annotations.narration.audio import Samples
from annotations.narration.language_detection import Change, likeliest, spoken_languages
from annotations.narration.passages import Passage
from annotations.narration.whisper import MOST_TOKENS, Encoded, Whisper
from annotations.narration.windows import Window
from annotations.narration.word_lists import language_for

PROMPT_TOKENS = 60
BEAMS = 2
SILENCE_AFTER = 2.0  # seconds; with less, Whisper does not notice that the speech has ended
SHORTEST = 10.0  # seconds that the encoder is given


@dataclass
class Transcriber:
    whisper: Whisper
    pool: Executor
    workers: int
    audio: Samples
    terms: Callable[[Window, str], list[str]]  # for a window in a language, the likeliest first
    chosen: str | None  # the language that the user chose
    usual: str | None  # the language mostly spoken so far

    def transcribe(self, windows: list[Window]) -> list[Passage]:
        """Decoding costs little more for several windows than for one, so each worker takes a batch."""
        by_length = sorted(windows, key=Window.seconds)
        size = math.ceil(len(windows) / self.workers) or 1
        batches = [by_length[first : first + size] for first in range(0, len(windows), size)]
        passages = [passage for batch in self.pool.map(self.quickly, batches) for passage in batch]
        return sorted(passages, key=lambda passage: passage.window.start)

    def caption(self, window: Window) -> list[Passage]:
        """A first impression, of speech that will be heard again."""
        encoded = self.encode(window, max(window.seconds() + SILENCE_AFTER, 6))
        language = self.chosen or self.usual or likeliest(self.whisper.languages([encoded])[0])
        [passage] = self.decode([window], [encoded], [language], [[]], 1)
        return [] if passage.is_noise() else [passage.before_loop()]

    def quickly(self, windows: list[Window]) -> list[Passage]:
        seconds = max(windows[-1].seconds() + SILENCE_AFTER, SHORTEST)
        encodings = [self.encode(window, seconds) for window in windows]
        if self.chosen:
            found: list[str | Change] = [self.chosen] * len(windows)
        else:
            found = spoken_languages(self.whisper, windows, encodings, self.usual)
        passages, batch = [], []
        for window, encoded, language in zip(windows, encodings, found, strict=True):
            if isinstance(language, Change):
                passages += [passage for half in window.split(language.stretch) for passage in self.quickly([half])]
            else:
                batch.append((window, encoded, language))
        if not batch:
            return passages
        windows, encodings, languages = (list(column) for column in zip(*batch, strict=True))
        prompts = self.prompts(windows, languages)
        for passage in self.decode(windows, encodings, languages, prompts, BEAMS):
            passages += self.carefully(passage.window, passage.language) if passage.is_suspect() else [passage]
        return passages

    def carefully(self, window: Window, language: str) -> list[Passage]:
        """As Whisper was trained: a full 30 seconds, and no prompt to repeat. Then in halves, if that fails too."""
        [passage] = self.decode([window], [self.encode(window, 30)], [language], [[]], 4)
        if passage.is_noise():
            return []
        if (passage.loops() or passage.skips()) and len(window.speech) > 1 and window.seconds() > 6:
            halves = window.split(window.widest_pause())
            return [passage for half in halves for passage in self.carefully(half, language)]
        return [passage.before_loop()]

    def encode(self, window: Window, seconds: float) -> Encoded:
        return self.whisper.encode(window.sound(self.audio), seconds)

    def decode(
        self,
        windows: list[Window],
        encodings: list[Encoded],
        languages: list[str],
        prompts: list[list[int]],
        beams: int,
    ) -> list[Passage]:
        most_tokens = min(20 + int(14 * windows[-1].seconds()), MOST_TOKENS)
        texts = self.whisper.decode(encodings, languages, prompts, beams, most_tokens)
        return [
            Passage(window, language, self.whisper.time_words(encoded, language, text, window.seconds()), silent)
            for window, encoded, language, (text, silent) in zip(windows, encodings, languages, texts, strict=True)
        ]

    def prompts(self, windows: list[Window], languages: list[str]) -> list[list[int]]:
        """Each window's terms as text that came before it, the likeliest last, repeated to one common length."""
        lists = [", ".join(reversed(self.terms(*pair))) for pair in zip(windows, languages, strict=True)]
        if not any(lists):
            return [[] for _ in windows]
        texts = [f"{terms}. {language_for(code).prompt}".strip() for terms, code in zip(lists, languages, strict=True)]
        prompts = [self.whisper.tokens(text) for text in texts]
        length = min(max(map(len, prompts)), PROMPT_TOKENS)
        return [(prompt * length)[-length:] for prompt in prompts]

"""One step of listening to a take: read the screens that are new, then transcribe the speech that is new."""

import math
import os
from functools import cached_property

import numpy as np
from faster_whisper.vad import get_vad_model
from msgspec.structs import replace

from annotations.narration.audio import Samples, read_audio, stated_seconds
from annotations.narration.model_names import model_name
from annotations.narration.models import Report, model_folder
from annotations.narration.ocr import ScreenReader
from annotations.narration.terms import find_terms, screens_during
from annotations.narration.values import Heard, Options, Reading, Take, TakeScreen, Word
from annotations.narration.whisper import PROMPT_TOKENS, Whisper
from annotations.narration.windows import FRAME, RATE, Window, find_speech, pack
from optionos.errors import UserError

THREADS = min(len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 2, 4)
STEP_SECONDS = 150.0  # of audio
STEP_SCREENS = 6
READING_EFFORT = 500.0  # line heights of text on a screen, beyond what is marked
SETTLE_AFTER = 10.0  # seconds of live speech that give enough context to hear it for good


class Listener:
    def __init__(self) -> None:
        self.loaded: tuple[str, Whisper] | None = None

    @cached_property
    def reader(self) -> ScreenReader:
        return ScreenReader(THREADS)

    def load(self, name: str, report: Report) -> Whisper:
        if not self.loaded or self.loaded[0] != name:
            self.loaded = None
            self.loaded = name, Whisper(model_folder(name, report), THREADS)
        return self.loaded[1]

    def listen(self, take: Take, heard: Heard, options: Options, ended: bool, report: Report) -> Heard:
        origin = heard.until
        audio = read_new_audio(take.audio, origin, ended) if take.audio else np.zeros(0, np.float32)
        length = len(audio) / RATE
        more = length >= STEP_SECONDS
        seconds = max(origin + length, stated_seconds(take.audio) or 0.0) if more else origin + length
        whisper = self.load(model_name(options.model), report)
        if options.language:
            whisper.tokenizer(options.language)

        unread = unread_screens(take, heard, origin + length if more else math.inf)
        readings = heard.readings | {screen.id: self.read(take, screen, whisper) for screen in unread[:STEP_SCREENS]}
        heard = replace(heard, readings=readings, seconds=seconds, caught_up=False)
        if len(unread) > STEP_SCREENS:
            return heard

        speech = find_speech(get_vad_model()(np.pad(audio, (0, FRAME - len(audio) % FRAME))).ravel())
        windows = pack(speech, length, [screen.at - origin for screen in take.screens])
        finished = ended and not more
        open_window = None
        if windows and not finished and length - windows[-1].speech[-1].end < 2.0:
            open_window = windows.pop()
            pauses = [
                (b.start - a.end, n + 1) for n, (a, b) in enumerate(zip(open_window.speech, open_window.speech[1:]))
            ]
            if not more and open_window.seconds() > SETTLE_AFTER and pauses:
                _, cut = max(pauses[len(pauses) // 2 :])
                middle = (open_window.speech[cut - 1].end + open_window.speech[cut].start) / 2
                windows.append(Window(open_window.speech[:cut], open_window.start, middle))
                open_window = Window(open_window.speech[cut:], middle, open_window.end)
        if open_window:
            until = open_window.cuts()[0].start
        else:
            until = length if finished else max(length - 1.0, 0.0)
        captions = [open_window] if open_window and not more else []

        words = [word for word in heard.words if word.start < origin]
        spoken = dict(heard.spoken)
        if batch := windows + captions:
            lengths = [window.seconds() for window in batch]
            encoded = whisper.encode(
                [window.sound(audio) for window in batch], 30 if windows else min(30, max(lengths) + 4)
            )
            languages = [options.language or max(row, key=lambda code: row[code]) for row in whisper.languages(encoded)]
            prompts = [prompt(take, heard, options, whisper, origin + w.start, origin + w.end) for w in batch]
            for window, passage in zip(batch, whisper.decode(encoded, lengths, languages, prompts), strict=True):
                if window not in captions:
                    spoken[passage.language] = spoken.get(passage.language, 0.0) + window.seconds()
                for word in passage.words:
                    span = window.place(word.start, word.end)
                    start, end = round(origin + span.start, 2), round(origin + span.end, 2)
                    words.append(Word(word.text, start, end, confidence=round(word.confidence, 3)))
        language = options.language or max(spoken, key=lambda code: spoken[code], default=None)
        return replace(heard, words=words, language=language, spoken=spoken, until=origin + until, caught_up=not more)

    def read(self, take: Take, screen: TakeScreen, whisper: Whisper) -> Reading:
        shapes = [mark.shape for mark in take.marks if mark.screen == screen.id]
        text = self.reader.read(screen.path, shapes, READING_EFFORT)
        return Reading(text, find_terms(text, shapes, lambda word: len(whisper.tokens(word)) > 1), shapes)


def read_new_audio(path: str, start: float, ended: bool) -> Samples:
    try:
        return np.concatenate([np.zeros(0, np.float32), *read_audio(path, RATE, start, start + STEP_SECONDS + 0.01)])
    except UserError:
        if ended or start:
            raise
        return np.zeros(0, np.float32)  # the first chunk has not arrived


def unread_screens(take: Take, heard: Heard, before: float) -> list[TakeScreen]:
    shapes: dict[str, list[object]] = {screen.id: [] for screen in take.screens}
    for mark in take.marks:
        shapes.get(mark.screen, []).append(mark.shape)
    return [
        screen
        for screen in take.screens
        if screen.at < before
        and (screen.id not in heard.readings or heard.readings[screen.id].shapes != shapes[screen.id])
    ]


def prompt(take: Take, heard: Heard, options: Options, whisper: Whisper, start: float, end: float) -> str:
    lists = [
        heard.readings[s.id].terms for s in screens_during(take.screens, start + 1, end - 1) if s.id in heard.readings
    ]
    ranked = sorted((rank, term) for terms in [*lists, options.glossary] for rank, term in enumerate(terms))
    chosen, room = [], PROMPT_TOKENS
    for term in dict.fromkeys(term for _, term in ranked):
        room -= len(whisper.tokens(term)) + 1
        if room < 0:
            break
        chosen.append(term)
    return ", ".join(chosen) + "." if chosen else ""

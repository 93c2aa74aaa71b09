"""One step of listening to a take: read the screens that are new, then transcribe the speech that is new."""

import math
import os
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property

import numpy as np
from faster_whisper.vad import get_vad_model
from msgspec.structs import replace

from annotations.narration.audio import Samples, read_audio, stated_seconds
from annotations.narration.model_names import model_name
from annotations.narration.models import Report, model_folder
from annotations.narration.ocr import ScreenReader
from annotations.narration.shapes import Shape
from annotations.narration.terms import find_terms, likely_terms
from annotations.narration.transcribing import Transcriber
from annotations.narration.values import Heard, Options, Reading, Span, Take, TakeScreen
from annotations.narration.whisper import Whisper
from annotations.narration.windows import FRAME, RATE, Window, find_speech, pack, with_short_pauses
from optionos.errors import UserError

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 2
# Two workers with half the cores each: decoding gains next to nothing from more threads.
WORKERS = min(CORES, 2)
THREADS = min(max(CORES // 2, 1), 4)

STEP_SECONDS = 180.0  # of audio
STEP_SCREENS = 8
READING_EFFORT = 350.0  # line heights of text on a screen, beyond what is marked
SETTLE_AFTER = 11.0  # seconds of live speech that give enough context to hear it for good
SETTLE_PAUSE = 2.0


class Listener:
    def __init__(self) -> None:
        self.pool = ThreadPoolExecutor(WORKERS)
        self.loaded: tuple[str, Whisper] | None = None

    @cached_property
    def reader(self) -> ScreenReader:
        return ScreenReader(THREADS)

    def load(self, name: str, report: Report) -> Whisper:
        if not self.loaded or self.loaded[0] != name:
            self.loaded = None  # never two in memory
            self.loaded = name, Whisper(model_folder(name, report), WORKERS, THREADS)
        return self.loaded[1]

    def listen(self, take: Take, heard: Heard, options: Options, ended: bool, report: Report) -> Heard:
        audio = read_new_audio(take.audio, heard.until, ended)
        reach, more = heard.until + len(audio) / RATE, len(audio) >= STEP_SECONDS * RATE
        seconds = max(reach, stated_seconds(take.audio) or 0.0) if more and take.audio else reach
        whisper = self.load(model_name(options.model), report) if take.audio else None
        if whisper and options.language:
            whisper.tokenizer(options.language)
        speech = self.pool.submit(detect_speech, audio)
        readings, all_read = self.read_screens(take, heard, reach if more else math.inf, whisper)
        heard = replace(heard, readings=readings, seconds=seconds, caught_up=all_read and not more)
        if not all_read or not whisper:
            return heard

        def terms(window: Window, language: str) -> list[str]:
            span = Span(heard.until + window.speech[0].start, heard.until + window.speech[-1].end)
            return likely_terms(take, readings, options.glossary, span, language)

        transcriber = Transcriber(whisper, self.pool, WORKERS, audio, terms, options.language, heard.language)
        windows = pack(speech.result(), len(audio) / RATE, [screen.at - heard.until for screen in take.screens])
        if ended and not more:
            return advance(heard, transcriber, windows, None, len(audio) / RATE)
        windows, unfinished = hold_back(windows, len(audio) / RATE, live=not more)
        until = unfinished.cuts()[0].start if unfinished else quiet_until(windows, len(audio) / RATE)
        return advance(heard, transcriber, windows, None if more else unfinished, until)

    def read_screens(
        self, take: Take, heard: Heard, before: float, whisper: Whisper | None
    ) -> tuple[dict[str, Reading], bool]:
        shapes: defaultdict[str, list[Shape]] = defaultdict(list)
        for mark in take.marks:
            shapes[mark.screen].append(mark.shape)
        reader, known = self.reader, heard.readings

        def read(screen: TakeScreen) -> tuple[str, Reading]:
            whole = screen.id in known and known[screen.id].text.complete
            text = known[screen.id].text if whole else reader.read(screen.path, shapes[screen.id], READING_EFFORT)
            # A word that Whisper has no single token for is one that it may not know.
            terms = find_terms(text, lambda word: bool(whisper and len(whisper.tokens(word)) > 1))
            return screen.id, Reading(text, terms, shapes[screen.id])

        due = [s for s in take.screens if s.at < before and (s.id not in known or known[s.id].shapes != shapes[s.id])]
        return known | dict(self.pool.map(read, due[:STEP_SCREENS])), len(due) <= STEP_SCREENS


def read_new_audio(path: str | None, start: float, ended: bool) -> Samples:
    try:
        blocks = list(read_audio(path, RATE, start, start + STEP_SECONDS + 0.01)) if path else []
    except UserError:
        if ended or start:
            raise
        blocks = []  # the first chunk has not arrived
    audio: Samples = np.concatenate([np.zeros(0, np.float32), *blocks])
    return np.nan_to_num(audio, copy=False, posinf=0, neginf=0)


def detect_speech(audio: Samples) -> list[Span]:
    whole_frames = np.pad(audio, (0, FRAME - len(audio) % FRAME))
    chances = get_vad_model()(whole_frames).ravel()[: len(audio) // FRAME]
    return with_short_pauses(find_speech(chances), audio)


def hold_back(windows: list[Window], seconds: float, live: bool) -> tuple[list[Window], Window | None]:
    """The windows that can be heard for good, and the speech at the end that may still go on."""
    if not windows:
        return [], None
    *settled, last = windows
    quiet = seconds - last.speech[-1].end
    if quiet > SETTLE_PAUSE * (1 if last.seconds() > SETTLE_AFTER / 2 else 4):
        return windows, None
    if live and last.seconds() > SETTLE_AFTER:
        if quiet > 0.5:
            return windows, None
        if len(last.speech) > 1:
            index = last.widest_pause(near=0.9)
            if last.speech[index].start - last.speech[index - 1].end > 0.3 or last.seconds() > 1.5 * SETTLE_AFTER:
                early, last = last.split(index)
                settled.append(early)
    return settled, last


def quiet_until(windows: list[Window], seconds: float) -> float:
    """The last half second may hold the start of a word."""
    return max(seconds - 0.5, windows[-1].cuts()[-1].end if windows else 0.0)


def advance(heard: Heard, transcriber: Transcriber, windows: list[Window], live: Window | None, until: float) -> Heard:
    """Hears `windows` for good, and captions what is new in `live`. Their times count from `heard.until`."""
    origin = heard.until
    until, captioned = round(origin + until, 3), max(heard.captioned, origin + until)
    words = [word for word in heard.words if word.start < origin]
    spoken = Counter(heard.spoken)
    for passage in transcriber.transcribe(windows):
        words += passage.placed(origin)
        spoken[passage.language] += len(passage.words)
    transcriber.usual = max(+spoken, key=lambda code: spoken[code], default=None)
    if live:
        words += [word for word in heard.words if until <= word.start < captioned]
        speech = [
            Span(max(s.start, captioned - origin), s.end) for s in live.speech if origin + s.end > captioned + 0.2
        ]
        if speech:
            fresh = Window(speech, captioned - origin, live.end)
            words += [word for passage in transcriber.caption(fresh) for word in passage.placed(origin)]
            if fresh.end - speech[-1].end > 0.4:
                captioned = origin + fresh.cuts()[-1].end
            elif len(speech) > 1 and fresh.seconds() > 4:
                captioned = origin + fresh.cuts()[-1].start
    language = transcriber.chosen or transcriber.usual
    return replace(heard, words=words, language=language, spoken=dict(spoken), until=until, captioned=captioned)

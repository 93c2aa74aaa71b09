"""Runs Whisper on a batch of windows: one encoder pass serves the language, the words and their times."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import ctranslate2
import numpy as np
import tokenizers
from faster_whisper.feature_extractor import FeatureExtractor
from faster_whisper.tokenizer import Tokenizer

from annotations.narration.audio import Samples
from annotations.narration.text import UNSPACED
from annotations.narration.values import Word
from optionos.errors import UserError

PROMPT_TOKENS = 64


@dataclass
class Passage:
    language: str
    words: list[Word]  # timed from the start of the window


class Whisper:
    def __init__(self, folder: Path, threads: int) -> None:
        self.vocabulary = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.model = load(folder, threads)
        self.spectrogram = FeatureExtractor(feature_size=self.model.n_mels)

    def tokenizer(self, language: str) -> Tokenizer:
        if not self.model.is_multilingual and language != "en":
            raise UserError("This speech model knows only English. Choose one whose name does not end in .en.")
        if language != "en" and (len(language) > 3 or self.vocabulary.token_to_id(f"<|{language}|>") is None):
            raise UserError(f"The speech model knows no language {language!r}. Use a code such as en, tr or ja.")
        return Tokenizer(self.vocabulary, self.model.is_multilingual, "transcribe", language)

    def tokens(self, text: str) -> list[int]:
        return list(self.vocabulary.encode(" " + text, add_special_tokens=False).ids)

    def encode(self, sounds: list[Samples], seconds: float) -> Any:
        frames = round(seconds * 50) * 2
        padded = [np.pad(sound, (0, max(frames * 160 - len(sound), 0))) for sound in sounds]
        features = np.stack([self.spectrogram(sound)[:, :frames] for sound in padded])
        return self.model.encode(ctranslate2.StorageView.from_array(np.ascontiguousarray(features)), to_cpu=True)

    def languages(self, encoded: Any) -> list[dict[str, float]]:
        if not self.model.is_multilingual:
            return [{"en": 1.0}] * encoded.shape[0]
        return [{name[2:-2]: chance for name, chance in row} for row in self.model.detect_language(encoded)]

    def decode(self, encoded: Any, lengths: list[float], languages: list[str], prompts: list[str]) -> list[Passage]:
        readers = [self.tokenizer(language) for language in languages]
        hints = [self.tokens(prompt)[-PROMPT_TOKENS:] if prompt else [] for prompt in prompts]
        longest = max(map(len, hints))
        # A batch's prompts must be equally long.
        starts = [
            [reader.sot_prev] * bool(longest)
            + ((hint or self.tokens("...")) * longest)[len(hint or self.tokens("...")) * longest - longest :]
            + [*reader.sot_sequence, reader.no_timestamps]
            for reader, hint in zip(readers, hints, strict=True)
        ]
        results = self.model.generate(encoded, starts, beam_size=1, max_length=448)
        texts = [[token for token in result.sequences_ids[0] if token < readers[0].eot] for result in results]
        passages = []
        for index, (reader, text) in enumerate(zip(readers, texts, strict=True)):
            one = ctranslate2.StorageView.from_array(np.asarray(encoded)[index : index + 1])
            passages.append(Passage(languages[index], self.time_words(one, reader, text, lengths[index])))
        return passages

    def time_words(self, encoded: Any, reader: Tokenizer, text: list[int], seconds: float) -> list[Word]:
        if not text:
            return []
        alignment = self.model.align(encoded, reader.sot_sequence, [text], max(int(seconds * 100), 16))[0]
        tokens, frames = np.array(alignment.alignments).T
        times = frames[np.searchsorted(tokens, np.arange(len(text) + 1)).clip(max=len(frames) - 1)] / 50
        words: list[Word] = []
        at, opening = 0, ""
        for piece, piece_tokens in zip(*reader.split_tokens_on_unicode(text), strict=True):
            start, end = float(times[at]), float(times[at + len(piece_tokens)])
            chance = min(alignment.text_token_probs[at : at + len(piece_tokens)])
            at += len(piece_tokens)
            spoken = any(character.isalnum() for character in piece)
            begins = piece[0].isspace() or (spoken and bool(UNSPACED.match(piece)))
            if not spoken and (begins or opening or not words):
                opening += piece.strip() or " "
            elif begins or opening or not words:
                words.append(Word((opening + piece.strip()).strip(), start, end, confidence=chance))
                opening = ""
            else:
                last = words.pop()
                end, chance = (end, min(chance, last.confidence)) if spoken else (last.end, last.confidence)
                words.append(Word(last.text + piece, last.start, end, confidence=chance))
        return words


def load(folder: Path, threads: int) -> Any:
    if ctranslate2.get_cuda_device_count():
        try:
            model = ctranslate2.models.Whisper(str(folder), device="cuda", compute_type="auto")
            # Missing CUDA libraries show only on first use.
            model.encode(ctranslate2.StorageView.from_array(np.zeros((1, model.n_mels, 100), np.float32)))
            return model
        except (RuntimeError, ValueError):
            pass
    try:
        return ctranslate2.models.Whisper(str(folder), device="cpu", compute_type="int8", intra_threads=threads)
    except RuntimeError as error:
        raise UserError(f"The speech model in {folder} is damaged ({error}). Delete it and try again.") from None

"""Plays a take to the pipeline in real time, as the recorder does, and times the captions and the wait after Stop."""

import argparse
import json
import statistics
import tempfile
import time
from pathlib import Path

import av
import msgspec

from annotations.narration.engine import Engine
from annotations.narration.narrate import conclude
from annotations.narration.takes import load_take
from annotations.narration.values import Heard, Options, Take

CHUNK = 1.0  # seconds


def bytes_by_time(audio: str) -> list[tuple[float, int]]:
    with av.open(audio) as container:
        return [(float(p.pts * p.time_base), p.pos + p.size) for p in container.demux(audio=0) if p.size]


def so_far(take: Take, positions: list[tuple[float, int]], file: Path, now: float) -> Take:
    size = max((position for at, position in positions if at <= now // CHUNK * CHUNK), default=0)
    file.write_bytes(Path(take.audio).read_bytes()[:size])
    return Take(str(file), [s for s in take.screens if s.at <= now], [m for m in take.marks if m.end <= now])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("take", type=Path)
    parser.add_argument("--out", type=Path, help="a folder for the result, to score it")
    args = parser.parse_args()
    take, heard, options = load_take(args.take), Heard(), Options()
    positions, lags, busy, shown = bytes_by_time(take.audio), [], 0.0, 0.0
    length = positions[-1][0]
    with tempfile.TemporaryDirectory() as scratch, Engine() as engine:
        began = time.perf_counter()
        while (now := time.perf_counter() - began) < length:
            growing = so_far(take, positions, Path(scratch, "audio"), now)
            heard = engine.listen(growing, heard, options, False, print)
            done = time.perf_counter() - began
            busy += done - now
            lags += [done - word.end for word in heard.words if word.start >= shown]
            shown = max([shown, *(word.end for word in heard.words[-1:])])
            time.sleep(max(min((now // CHUNK + 1) * CHUNK, length) - done, 0))
        while not (heard := engine.listen(take, heard, options, True, print)).caught_up:
            pass
        narration = conclude(take, heard, options)
        wait = time.perf_counter() - began - length
    if args.out:
        args.out.mkdir(parents=True, exist_ok=True)
        (args.out / f"{args.take.name}.json").write_bytes(msgspec.json.encode(narration))
    figures = {
        "audio_seconds": length,
        "seconds_after_stop": wait,
        "caption_lag_median": statistics.median(lags),
        "caption_lag_95th": statistics.quantiles(lags, n=20)[-1],
        "share_of_time_busy": busy / length,
    }
    print(json.dumps({name: round(value, 2) for name, value in figures.items()}))


if __name__ == "__main__":
    main()

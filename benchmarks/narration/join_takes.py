"""Joins takes, over and over, into one long take as a browser would record it. Needs ffmpeg."""

import argparse
import json
import subprocess
from itertools import cycle
from pathlib import Path

import numpy as np
from PIL import Image, ImageChops

from annotations.narration.audio import read_audio

RATE = 48_000


def shifted(item: dict, offset: float, rate: float = 1.0) -> dict:
    return item | {key: round((item[key] + offset) * rate, 2) for key in ("at", "start", "end") if key in item}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("takes", type=Path, nargs="+")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--minutes", type=float, required=True, help="at least")
    parser.add_argument("--drift", type=float, default=0.0, help="seconds an hour that the recorder's clock gains")
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    screens, marks, phrases, links, now, rate = [], [], [], {}, 0.0, 1 + args.drift / 3600
    encode = [
        "ffmpeg",
        "-v",
        "error",
        "-y",
        "-f",
        "f32le",
        "-ar",
        str(RATE),
        "-i",
        "-",
        "-c:a",
        "libopus",
        "-b:a",
        "48k",
    ]
    with subprocess.Popen([*encode, "-live", "1", args.out / "audio.webm"], stdin=subprocess.PIPE) as encoder:
        for turn, folder in enumerate(cycle(args.takes)):
            if now >= args.minutes * 60:
                break
            take, truth = (json.loads((folder / f"{name}.json").read_bytes()) for name in ("take", "truth"))
            for screen in take["screens"]:
                # Each showing differs a little, or it would be read only once.
                picture = Image.open(folder / screen["file"]).convert("RGB")
                ImageChops.add(picture, Image.new("RGB", picture.size, (turn % 7, turn // 7 % 7, 0)), offset=-3).save(
                    args.out / f"{turn}-{screen['file']}"
                )
                screens.append(shifted(screen, now, rate) | {"file": f"{turn}-{screen['file']}"})
            for mark in take["marks"]:
                marks.append(
                    shifted(mark, now, rate) | {"id": f"{turn}-{mark['id']}", "screen": f"{turn}-{mark['screen']}"}
                )
            links |= {
                f"{turn}-{name}": {"phrase": link["phrase"] + len(phrases)} for name, link in truth["marks"].items()
            }
            phrases += [shifted(phrase, now) for phrase in truth["phrases"]]
            sound = np.concatenate(list(read_audio(folder / take["audio"], RATE)))
            encoder.stdin.write(sound.tobytes())
            now += len(sound) / RATE
    take = {"audio": "audio.webm", "screens": screens, "marks": marks, "seconds": round(now * rate, 2)}
    (args.out / "take.json").write_text(json.dumps(take))
    (args.out / "truth.json").write_text(json.dumps({"seconds": round(now, 2), "phrases": phrases, "marks": links}))


if __name__ == "__main__":
    main()

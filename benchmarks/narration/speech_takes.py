"""Wraps recordings with reference words (NAME.webm beside NAME.txt) as takes, for measure.py.

With --over, each is laid over a screen and marks from other takes, which have nothing to do with what is said.
"""

import argparse
import json
import random
import shutil
from pathlib import Path


def marked_screens(folders: list[Path]) -> list[tuple[Path, list[dict]]]:
    takes = [(folder, json.loads((folder / "take.json").read_bytes())) for folder in folders]
    screens = [
        (folder / screen["file"], [mark for mark in take["marks"] if mark["screen"] == screen["file"]])
        for folder, take in takes
        for screen in take["screens"]
    ]
    random.Random(1).shuffle(screens)
    return screens


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clips", type=Path, nargs="+")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--over", type=Path, nargs="+", default=[], metavar="TAKE")
    args = parser.parse_args()
    screens = marked_screens(args.over)
    for number, clip in enumerate(args.clips):
        folder = args.out / f"take-{number + 1:02}"
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(clip, folder / clip.name)
        take = {"audio": clip.name, "screens": [], "marks": []}
        if screens:
            picture, marks = screens[number % len(screens)]
            shutil.copyfile(picture, folder / picture.name)
            take["screens"] = [{"file": picture.name, "at": 0}]
            take["marks"] = [mark | {"start": 1 + 4 * n, "end": 1.7 + 4 * n} for n, mark in enumerate(marks)]
        truth = {"phrases": [{"text": clip.with_suffix(".txt").read_text("utf-8")}], "marks": {}}
        (folder / "take.json").write_text(json.dumps(take))
        (folder / "truth.json").write_text(json.dumps(truth))


if __name__ == "__main__":
    main()

"""Times `optionos runs import` beside a bare msgspec decode of the same lines.

python -m benchmarks.runs.importing [--real FOLDER]

Every figure is of a whole process: the least CPU time of several runs, and its peak memory. Each import goes into a
data folder that is migrated and empty. "Grown" imports the file again once 1% has been added to it.
"""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

from benchmarks.cap.speed import BARE, measure, transcripts

OPTIONOS = str(Path(sys.executable).with_name("optionos"))


def importing(path: Path, data: Path) -> list[str]:
    return ["env", f"OPTIONOS_HOME={data}", OPTIONOS, "runs", "import", str(path)]


def grown(path: Path, data: Path, scratch: Path) -> float:
    copy = scratch / "growing.jsonl"
    with path.open("rb") as whole, copy.open("wb", buffering=0) as file:
        file.write(whole.read(path.stat().st_size * 99 // 100))
        measure(importing(copy, data), scratch)
        file.write(whole.read())
    return measure(importing(copy, data), scratch)[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--real", type=Path, help="a folder with real sessions under claude/ and codex/")
    parser.add_argument("--megabytes", type=float, default=100)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--only", default="", help="only transcripts with this in their name")
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the transcripts, and reuse them")
    parser.add_argument("--grown", action="store_true")
    args = parser.parse_args()
    print("| Transcript | MB | Bare decode, s | Import, s | Ratio | MiB | Grown, s |", "| --- " * 7 + "|", sep="\n")
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        measure(["env", f"OPTIONOS_HOME={scratch / 'empty'}", OPTIONOS, "link"], scratch)

        def empty() -> Path:
            shutil.rmtree(scratch / "data", ignore_errors=True)
            return shutil.copytree(scratch / "empty", scratch / "data")

        for path in transcripts((args.keep or scratch).absolute(), args):
            bare = [sys.executable, "-c", BARE, str(path)]
            runs = [(measure(bare, scratch), measure(importing(path, empty()), scratch)) for _ in range(args.runs)]
            (floor, _), (seconds, memory) = map(min, zip(*runs, strict=True))
            figures = f"{path.stat().st_size / 1e6:.0f} | {floor:.2f} | {seconds:.2f} | {seconds / floor:.1f}×"
            again = f"{grown(path, empty(), scratch):.2f}" if args.grown else ""
            print(f"| {path.stem} | {figures} | {memory:.0f} | {again} |", flush=True)
            if not args.keep:
                path.unlink()


if __name__ == "__main__":
    main()

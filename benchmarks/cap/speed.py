"""Times `optionos cap` beside a bare msgspec decode of the same lines, and beside any rival.

python -m benchmarks.cap.speed [--real FOLDER] [--rival 'NAME=COMMAND {}']...

Every figure is of a whole process: the least CPU time of several runs, and its peak memory.
"""

import argparse
import os
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.cap.shapes import SHAPES, write_repeated, write_shape
from tests.optionos.harness.transcripts.builders import ClaudeLog, CodexLog

BARE = """
import sys, msgspec
decode = msgspec.json.Decoder().decode
for line in open(sys.argv[1], "rb"):
    try: decode(line)
    except msgspec.DecodeError: pass
"""
# A child's peak memory starts from its parent's, so a small process does the measuring.
MEASURE = """
import os, sys
quiet = [(os.POSIX_SPAWN_OPEN, out, os.devnull, os.O_WRONLY, 0) for out in (1, 2)]
_, status, used = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet), 0)
print(status, used.ru_utime + used.ru_stime, used.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))
"""


def measure(command: list[str], folder: Path) -> tuple[float, float]:
    env = {"PATH": os.environ["PATH"], "HOME": str(folder), "PYTHONPYCACHEPREFIX": str(folder / "bytecode")}
    output = subprocess.check_output([sys.executable, "-S", "-c", MEASURE, *command], env=env, cwd=folder)
    status, seconds, memory = map(float, output.split())
    if status:
        raise SystemExit(f"Failed: {shlex.join(command)}")
    return seconds, memory


def transcripts(folder: Path, args: argparse.Namespace) -> Iterator[Path]:
    size = int(args.megabytes * 1e6)
    for client, log in (("claude", ClaudeLog), ("codex", CodexLog)):
        for name, shape in [("real", None)] * bool(args.real) + [(shape.__name__, shape) for shape in SHAPES]:
            path = folder / f"{client}-{name}.jsonl"
            if args.only not in path.stem:
                continue
            if path.exists():
                yield path
            elif shape:
                yield write_shape(path, log(), shape, size)
            else:
                yield write_repeated(path, sorted((args.real / client).glob("*.jsonl")), size)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--real", type=Path, help="a folder with real sessions under claude/ and codex/")
    parser.add_argument("--rival", action="append", default=[], help="run once on each Claude Code file")
    parser.add_argument("--megabytes", type=float, default=100)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--only", default="", help="only transcripts with this in their name")
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the transcripts, and reuse them")
    args = parser.parse_args()
    optionos = str(Path(sys.executable).with_name("optionos"))
    print("| Transcript | MB | Bare decode, s | cap, s | Ratio | cap, MiB | Rivals |", "| --- " * 7 + "|", sep="\n")
    with tempfile.TemporaryDirectory() as scratch:
        for path in transcripts((args.keep or Path(scratch)).absolute(), args):
            commands = ([sys.executable, "-c", BARE, str(path)], [optionos, "cap", str(path)])
            runs = [[measure(command, Path(scratch)) for command in commands] for _ in range(args.runs)]
            (bare, _), (cap, memory) = map(min, zip(*runs, strict=True))
            rivals = []
            for name, _, command in (rival.partition("=") for rival in args.rival if path.name.startswith("claude")):
                seconds, used = measure([word.replace("{}", str(path)) for word in shlex.split(command)], Path(scratch))
                rivals.append(f"{name} {seconds / bare:.1f}×, {used:.0f} MiB")
            figures = f"{path.stat().st_size / 1e6:.0f} | {bare:.2f} | {cap:.2f} | {cap / bare:.1f}× | {memory:.0f}"
            print(f"| {path.stem} | {figures} | {'; '.join(rivals)} |", flush=True)
            if not args.keep:
                path.unlink()


if __name__ == "__main__":
    main()

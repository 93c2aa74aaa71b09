"""Large transcripts of ordinary and of awkward shapes. Each function adds one round of work to a log."""

import re
from pathlib import Path
from random import Random

from tests.optionos.harness.transcripts.builders import ClaudeLog, CodexLog

Log = ClaudeLog | CodexLog
WORDS = re.findall(r"\S+|\n", 'the cache index request def return self "value" önce = ( ) error retry\n test line 42')
_TEXT = " ".join(Random(0).choices(WORDS, k=100_000))
_ID = re.compile(rb"(?<=\")[\da-f]{8}(?=-[\da-f]{4}-[\da-f]{4}-)")


def prose(random: Random, size: int) -> str:
    start = random.randrange(len(_TEXT) // 2)
    return _TEXT[start : start + size] if size < len(_TEXT) // 2 else (_TEXT * (size // len(_TEXT) + 1))[:size]


def ordinary(log: Log, random: Random) -> None:
    log.user(prose(random, int(random.lognormvariate(4.5, 1)) + 5))
    for _ in range(random.randrange(3, 20)):
        module = f"src/module_{random.randrange(300)}.py"
        log.agent(prose(random, 150))
        log.shell(f"sed -n 1,200p {module}", prose(random, int(random.lognormvariate(7.5, 1))))
        if random.random() < 0.3:
            log.edit(f"/repo/{module}")
            log.shell(f"pytest -q tests/{module} 2>&1", prose(random, 1500), code=int(random.random() < 0.3))
    log.agent(prose(random, 900))
    if random.random() < 0.02:
        log.compact(prose(random, 8000))


def small_calls(log: Log, random: Random) -> None:
    log.user(f"go on with part {random.random()}")
    for _ in range(30):
        log.shell(f"ls src/{random.randrange(10**6)}", "a.py")
    log.shell("make test", "no", code=random.randrange(2))
    log.edit(f"/repo/{random.randrange(2000)}.py").agent("Done.")


def small_messages(log: Log, random: Random) -> None:
    log.user(f"yes {random.random()}").agent(f"Done {random.random()}.")


def bare_messages(log: Log, random: Random) -> None:
    """The worst case: every line is a message, with less around it than any client writes."""
    small_messages(log, random)
    for record in log.records:
        for key in ("cwd", "sessionId", "version", "isSidechain", "timestamp", "ordinal"):
            record.pop(key, None)
        record.get("message", {}).pop("usage", None)
    log.records[:] = [record for record in log.records if record["type"] != "response_item"]


def failures(log: Log, random: Random) -> None:
    log.user("try again")
    for _ in range(10):
        test = f"tests/test_{random.randrange(10**6)}.py"
        log.shell(f"pytest {test} > out.txt", prose(random, 200), code=1).shell(f"pytest -q {test}x", "1 passed")


def many_files(log: Log, random: Random) -> None:
    log.user("rename them all")
    for _ in range(50):
        log.edit(f"/repo/src/{random.random()}.py")


def rewinds(log: Log, random: Random) -> None:
    before = getattr(log, "leaf", None)
    log.user(f"no {random.random()}").agent("Right.")
    if isinstance(log, ClaudeLog):
        log.leaf = before
    else:
        log.event("thread_rolled_back", num_turns=1)
    small_messages(log, random)


def huge_outputs(log: Log, random: Random) -> None:
    log.user("read the log").shell("cat build.log", prose(random, 11_000_000)).agent("It is long.")


def huge_pastes(log: Log, random: Random) -> None:
    log.user(prose(random, 11_000_000)).agent("That is long.")


def huge_emoji(log: Log, random: Random) -> None:
    """One emoji makes Python hold four bytes a character, and half of one makes the line invalid."""
    log.user(prose(random, 10_000_000) + "🙂").shell("cat build.log", prose(random, 10_000_000) + "🙂\ud83d", code=1)


SHAPES = (
    ordinary,
    small_calls,
    small_messages,
    failures,
    many_files,
    rewinds,
    huge_outputs,
    huge_pastes,
    huge_emoji,
    bare_messages,
)


def write_shape(path: Path, log: Log, shape, size: int) -> Path:
    random = Random(1)
    with path.open("w") as file:
        while file.tell() < size:
            shape(log, random)
            file.write(log.text())
            log.records.clear()
    return path


def write_repeated(path: Path, sources: list[Path], size: int) -> Path:
    """Real sessions end to end, with new ids each time round."""
    with path.open("wb") as file:
        for copy in range(10**6):
            file.write(
                _ID.sub(
                    lambda id, copy=copy: b"%08x" % (int(id[0], 16) ^ copy),
                    sources[copy % len(sources)].read_bytes().rstrip(),
                )
                + b"\n"
            )
            if file.tell() >= size:
                break
    return path

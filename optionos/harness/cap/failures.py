"""Finds the last failure that nothing later put right."""

import re
from collections.abc import Callable

from msgspec import Struct

from optionos.harness.cap.passages import Passage, clip
from optionos.harness.cap.shell import simple_commands
from optionos.harness.transcripts.events import ToolCall, ToolResult

LONGEST_FAILURE = 2_000
_REMEMBERED = 8
# These fail in the ordinary course of looking around.
_LOOKS = re.compile(
    r"\[\[?|\}|awk|cat|cd|cmp|command|cut|diff|done|echo|export|fd|fi|file|find|for|grep|head|jq|ls|nl|pgrep|printf|ps"
    r"|pwd|rg|sed|set|sleep|sort|source|stat|tail|tee|test|tr|true|type|uniq|wc|which|xargs"
    r"|git (?:diff|grep|log|ls-files|rev-parse|show|status)"
)
_RUNNERS = re.compile(r"(?:(?:uv|poetry|pipenv|hatch) run|(?:bundle|pnpm) exec|npx|bunx|python[\d.]* -m) ")
_NAME = re.compile(r"(?:git|go|cargo) [\w-]+|\S+(?: [a-z][\w:-]*(?= |$)){0,2}")
_ENVELOPE = re.compile(
    r"\A(?:Command: .*?\n)?Chunk ID: \w+\nWall time.*?\n(Process.*?\n)(?:Original token.*?\n)?Output:\n", re.DOTALL
)
# A check that failed stands until it passes. Any other failure is stale once the conversation has moved on.
_CHECK = re.compile(
    r"test|spec|lint|build|check|compile|\b(?:make|tsc|mypy|pyright|ruff|vet|clippy|ci|mvn|gradlew?|tox)\b"
)
_STALE_AFTER = 3  # human messages
_TARGET = re.compile(r"(?!-)[\w./:@-]*[/.][\w./:@\[\]-]*")


class Job(Struct, frozen=True):
    """What a command set out to do: `go test` on `./store`."""

    name: str
    targets: tuple[str, ...]

    def covers(self, other: "Job") -> bool:
        if self.name != other.name:
            return False
        return not self.targets or all(target.startswith(self.targets) for target in other.targets or ("",))


class Failure(Struct):
    passage: Passage
    job: Job
    path: str  # of a failed edit, which any later edit or command that names the file puts right
    is_check: bool
    resolved_at: int = 0


class Failures:
    def __init__(self) -> None:
        self.open: list[Failure] = []
        self._resolved: list[Failure] = []
        self._jobs: dict[str, list[Job]] = {}

    def failed(self, result: ToolResult) -> None:
        call = result.call
        if call.command:
            jobs = self._jobs_of(call.command)
        elif call.path or call.name.startswith("mcp__"):
            jobs = [Job(call.path.replace("\\", "/").rpartition("/")[2] or call.name, ())]
        else:
            return
        if jobs:
            job, text = jobs[-1], report(result)
            passage = Passage(result.line, "tool", clip(text, LONGEST_FAILURE), len(text), "last unresolved failure")
            self.open = [failure for failure in self.open[1 - _REMEMBERED :] if failure.job != job]
            self.open.append(Failure(passage, job, call.path, bool(call.command and _CHECK.search(job.name))))

    def succeeded(self, call: ToolCall, line: int) -> None:
        command = call.command
        for failure in self.open:
            if failure.job.name not in (command or call.name):
                continue
            if failure.path or not command or any(job.covers(failure.job) for job in self._jobs_of(command)):
                self._resolve(failure, line)

    def edited(self, path: str, line: int) -> None:
        for failure in self.open:
            if failure.path and path.endswith(failure.path):
                self._resolve(failure, line)

    def last(self, is_live: Callable[[int], bool], said: list[Passage]) -> Passage | None:
        fresh_from = said[-_STALE_AFTER].line if len(said) >= _STALE_AFTER else 0
        standing = [
            failure.passage
            for failure in self.open + [failure for failure in self._resolved if not is_live(failure.resolved_at)]
            if is_live(failure.passage.line) and (failure.is_check or failure.passage.line > fresh_from)
        ]
        return max(standing, key=lambda passage: passage.line, default=None)

    def _resolve(self, failure: Failure, line: int) -> None:
        failure.resolved_at = line
        self.open = [other for other in self.open if other is not failure]
        self._resolved = [*self._resolved[1 - _REMEMBERED :], failure]

    def _jobs_of(self, command: str) -> list[Job]:
        command = command[:4000]
        if (jobs := self._jobs.get(command)) is None:
            if len(self._jobs) > 500:
                self._jobs.clear()
            jobs = self._jobs[command] = [job for words in simple_commands(command) if (job := _job(words))]
        return jobs


def report(result: ToolResult) -> str:
    call = result.call
    subject = f"$ {call.command}" if call.command else f"{call.name} {call.path}".strip()
    output = _ENVELOPE.sub(r"\1", result.text, count=1)
    return f"{subject}\n{output}"


def _job(words: list[str]) -> Job | None:
    text = _RUNNERS.sub("", " ".join([words[0].rpartition("/")[2], *words[1:]]), count=2)
    name = _NAME.match(text)
    if not name or _LOOKS.fullmatch(name[0]) or _LOOKS.fullmatch(name[0].partition(" ")[0]):
        return None
    targets = [word for word in text[name.end() :].partition(" >")[0].split() if _TARGET.fullmatch(word)]
    return Job(name[0], tuple(target.removeprefix("./").rstrip("./") for target in targets))

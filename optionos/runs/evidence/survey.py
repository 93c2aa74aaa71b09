"""One pass over a run, to find the events that an evidence page should quote."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from optionos.harness.transcripts import events as ev
from optionos.harness.transcripts.reading import open_transcript
from optionos.runs.evidence.checks import CheckRun, checks_in, checks_in_script
from optionos.runs.insight.course import Follower, with_refs
from optionos.runs.insight.items import Course, line_of


@dataclass
class Survey:
    """Only what is on the live branch, but for edits: a rewind does not always undo those."""

    course: Course
    files: dict[str, str]  # the last edit of each path
    edits: list[str]
    checks: dict[str, list[CheckRun]]  # by command, the one that was run last at the end
    last_answer: str | None
    subagents: int


def survey(path: Path) -> Survey:
    transcript = open_transcript(path)
    follower = Follower(transcript)
    files: dict[str, str] = {}
    edits: list[str] = []
    answers: list[str] = []
    runs: list[CheckRun] = []
    scripted: list[CheckRun] = []
    awaited: dict[str, list[CheckRun]] = {}
    subagents = set()
    for ref, event in with_refs(transcript.events()):
        follower.see(ref, event)
        match event:
            case ev.FileChange():
                files[event.path] = ref
                edits.append(ref)
            case ev.Agent():
                answers.append(ref)
            case ev.Child():
                subagents.add(event.id)
            case ev.ToolCall(name="exec"):
                awaited[event.id] = scripted = checks_in_script(ev.plain_text(event.input), ref)
            case ev.ToolCall() if event.command:
                scripted = []  # the script's commands are recorded by themselves
                if found := checks_in(event.command, ref):
                    runs += found
                    awaited[event.id] = found
            case ev.ToolResult():
                if event.call.name == "exec":
                    runs += scripted
                    scripted = []
                for run in awaited.get(event.call.id, []):
                    run.result, run.status = ref, event.status

    checks: defaultdict[str, list[CheckRun]] = defaultdict(list)
    for run in runs:
        if transcript.is_live(line_of(run.call)):
            checks[run.name] = [*checks.pop(run.name, []), run]
    last_answer = next((ref for ref in reversed(answers) if transcript.is_live(line_of(ref))), None)
    return Survey(follower.finish(), files, edits, checks, last_answer, len(subagents))

"""One pass over a transcript that collects all that could go into its cap, in memory bounded by the budget."""

import re
from array import array
from collections import deque
from collections.abc import Callable

from optionos.harness.cap.failures import Failures
from optionos.harness.cap.files import Files
from optionos.harness.cap.passages import Passage, clip
from optionos.harness.cap.shell import may_write
from optionos.harness.transcripts import events as ev
from optionos.harness.transcripts.reader import Transcript
from optionos.harness.transcripts.state import StateTracker

LAST_ANSWER = "the last answer"
QUESTION = "a question to the human"
PROPOSAL = "a plan put to the human"

_NOTES = {
    "prompt": "",
    "command": "",
    "mid-turn": "typed mid-turn",
    "shell": "ran in the shell",
    "answer": "answering a question",
    "refusal": "refusing a tool call",
}
_DECISION = re.compile(r"\b(?:[Dd]ecision:|(?:I|[Ww]e)(?:['’]ve| have)? decided)")
_OVERHEAD = 200  # about what a passage costs in memory beside its text


class Shelf:
    """Passages, oldest first. Once it holds far more than a cap can, the oldest shrink to their line numbers."""

    def __init__(self, budget: int, is_live: Callable[[int], bool] | None) -> None:
        self.passages: deque[Passage] = deque()
        self.spilled = array("q")
        self._room = max(3_000_000, 40 * budget)
        self._is_live = is_live

    def add(self, passage: Passage) -> None:
        if self._is_live and not self._is_live(passage.line):
            return
        self.passages.append(passage)
        self._room -= len(passage.text) + _OVERHEAD
        while self._room < 0:
            oldest = self.passages.popleft()
            self._room += len(oldest.text) + _OVERHEAD
            self.spilled.append(oldest.line)


class Gathered:
    def __init__(self, transcript: Transcript, budget: int, is_live: Callable[[int], bool] | None = None) -> None:
        self.transcript = transcript
        self.said = Shelf(budget, is_live)
        self.answers = Shelf(budget, is_live)
        self.files = Files()
        self.failures = Failures()
        self.children: dict[str, ev.Child] = {}
        self.client_error: Passage | None = None
        self.tracker = StateTracker()
        self.last_spoken = 0
        self._budget = budget
        self._read()

    def _read(self) -> None:
        """Agent text followed by a tool call is narration. Anything else is an answer, which the human may react to."""
        failures, files, budget = self.failures, self.files, self._budget
        unanswered: deque[Passage] = deque(maxlen=3)
        latest: Passage | None = None
        acted = asked = False
        spoken = 0
        for event in self.transcript.events():
            if type(event) is ev.ToolCall:
                acted, spoken = True, event.line
            elif type(event) is ev.ToolResult:
                if event.status == "ok":
                    if failures.open:
                        failures.succeeded(event.call, event.line)
                    if event.call.command and may_write(event.call.command):
                        files.ran(event.call)
                elif event.status == "failed":
                    failures.failed(event)
            elif type(event) is ev.Agent:
                if latest and not acted:
                    unanswered.append(latest)
                text, spoken, acted = event.text, event.line, False
                latest = Passage(spoken, "agent", clip(text, budget) if len(text) > budget else text, len(text))
                if asked or event.form != "text" or "?" in text[-3:] or "eci" in text:
                    self._keep_if_notable(latest, event.form, asked)
                    asked = False
            elif type(event) is ev.Human or type(event) is ev.Parent:
                spoken = event.line
                while unanswered:
                    self._keep(unanswered.popleft(), "the human reacted to it")
                if latest and not latest.reason:
                    latest.prompted_by = spoken if acted else 0
                    self._keep(latest, "the human reacted to it")
                elif latest:
                    latest.prompted_by = 0
                asked = self._hear(event)
            elif type(event) is ev.FileChange:
                files.changed(event)
                if failures.open:
                    failures.edited(event.path, event.line)
            else:
                if latest and not acted and type(event) in (ev.TurnEnd, ev.Injected):
                    unanswered.append(latest)
                    latest = None
                self._see(event)
        for passage in (*unanswered, *filter(None, [latest])):
            passage.prompted_by = 0
            self._keep(passage, "one of the latest answers")
        self.last_spoken = spoken

    def _hear(self, event: ev.Human | ev.Parent) -> bool:
        """Shelves a message, and tells whether it put a question to an agent at work."""
        text = event.text
        passage = Passage(event.line, "parent", clip(text, self._budget), len(text))
        if isinstance(event, ev.Human):
            passage.speaker, passage.note = "human", _NOTES[event.via]
            if event.images:
                images = f"with {event.images} image{'s' * (event.images > 1)}"
                passage.note = ", ".join(filter(None, (passage.note, images)))
        self.said.add(passage)
        return bool(passage.note) and "?" in text

    def _keep_if_notable(self, passage: Passage, form: str, asked: bool) -> None:
        if form == "proposal":
            passage.note = "proposing a plan"
            self._keep(passage, PROPOSAL)
        elif form == "question" or "?" in passage.text[-3:]:
            self._keep(passage, QUESTION)
        elif asked:
            self._keep(passage, "replies to a question asked mid-turn")
        elif ("ecision:" in passage.text or " decided" in passage.text) and _DECISION.search(passage.text):
            self._keep(passage, "states a decision")

    def _keep(self, passage: Passage, reason: str) -> None:
        if not passage.reason:
            passage.reason = reason
            self.answers.add(passage)

    def _see(self, event: ev.Event) -> None:
        if type(event) is ev.TurnEnd:
            if error := event.error:
                self.client_error = Passage(event.line, "client", clip(error, 400), len(error), "ended the last turn")
        elif type(event) is ev.Child:
            self.children.setdefault(event.id, event)
        else:
            self.tracker.see(event)

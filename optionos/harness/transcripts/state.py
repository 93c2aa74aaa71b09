"""Where a session stands: what hooks need to know of its transcript besides the cap."""

from collections import defaultdict, deque
from pathlib import Path

from msgspec import Struct

from optionos.harness.cap import OPENING
from optionos.harness.transcripts import events as ev
from optionos.harness.transcripts.reader import Transcript
from optionos.harness.transcripts.reading import NotWrittenYet, open_transcript


class State(Struct):
    session: ev.Session | None = None
    compactions: int = 0
    awaits_cap: bool = False  # the live history has a compaction with no injected cap after it
    plan: ev.Plan | None = None
    goal: ev.Goal | None = None
    interrupted: bool = False  # the human stopped the agent, and neither has spoken since


class StateTracker:
    """Is shown the events that are not messages or tool calls, and keeps enough of them to undo a rewind."""

    def __init__(self) -> None:
        self._lines: defaultdict[type[ev.Event], list[int]] = defaultdict(list)
        self._plans: deque[ev.Plan] = deque(maxlen=500)
        self._goals: deque[ev.Goal] = deque(maxlen=500)

    def see(self, event: ev.Event) -> None:
        kind = type(event)
        if kind is ev.Compaction or kind is ev.Interruption:
            self._lines[kind].append(event.line)
        elif type(event) is ev.Injected:
            if event.source == "hook" and OPENING in event.text:
                self._lines[kind].append(event.line)
        elif type(event) is ev.Plan:
            self._plans.append(event)
        elif type(event) is ev.Goal:
            self._goals.append(event)

    def state(self, transcript: Transcript, last_spoken: int) -> State:
        live = transcript.is_live

        def last(kind: type[ev.Event]) -> int:
            return next(filter(live, reversed(self._lines[kind])), 0)

        return State(
            transcript.session,
            compactions=len(transcript.live_lines(self._lines[ev.Compaction])),
            awaits_cap=last(ev.Compaction) > last(ev.Injected),
            plan=next((plan for plan in reversed(self._plans) if live(plan.line)), None),
            goal=next((goal for goal in reversed(self._goals) if live(goal.line)), None),
            interrupted=last(ev.Interruption) > last_spoken,
        )


def read_state(path: Path) -> State:
    try:
        transcript = open_transcript(path, everything=False)
    except NotWrittenYet:
        return State()
    tracker, last_spoken = StateTracker(), 0
    for event in transcript.events():
        if type(event) in (ev.Human, ev.Parent, ev.Agent, ev.ToolCall):
            last_spoken = event.line
        else:
            tracker.see(event)
    return tracker.state(transcript, last_spoken)

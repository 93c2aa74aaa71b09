"""Runs in which the harness's own code prints what the agent sees."""

from datetime import UTC, datetime, timedelta

from optionos.harness import continuation
from optionos.harness.anchors import pages, rulebook
from optionos.runs.insight.course import read_course
from tests.optionos.harness.project import RULES, write
from tests.optionos.harness.transcripts.builders import ClaudeLog, new_id

START = datetime(2027, 1, 4, 9, tzinfo=UTC)


class Story(ClaudeLog):
    def __init__(self, folder, rules=RULES):
        self.folder, self.root = folder, folder / "repo"
        self.rules_file = write(self.root / ".context/rules/work.md", rules)
        super().__init__(new_id(), cwd=str(self.root))

    def read(self, name, text="text"):
        return self.tool("Read", {"file_path": f"{self.root}/{name}"}, text)

    def open_rules(self, *names):
        return self.shell(f"optionos anchor get {' '.join(names)}", pages.render(rulebook.load(self.root).open(names)))

    def continuation(self, **state):
        return continuation.compose(self.root, lambda: state, self.file(), self.fail)

    def continued(self, **state):
        return self.hook_context(self.continuation(**state))

    def fail(self, error):
        raise error

    def spend(self, context, output=50, cached=0, id=None):
        self.agent("Working.", id=id)
        usage = {"input_tokens": context - cached, "cache_read_input_tokens": cached, "output_tokens": output}
        self.records[-1]["message"]["usage"] = usage
        return self

    def timed(self, *pauses, usual=10):
        """`pauses` are the seconds before the first records after the very first."""
        now = START
        for index, record in enumerate(self.records):
            record["timestamp"] = now.isoformat()
            now += timedelta(seconds=pauses[index] if index < len(pauses) else usual)
        return self

    @property
    def line(self):
        return len(self.records)

    def file(self):
        return self.write(self.folder / "session.jsonl")

    def course(self):
        return read_course(self.file())

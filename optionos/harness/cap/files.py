"""The files that a session and its subagents changed."""

from collections.abc import Callable, Iterator
from pathlib import Path

from msgspec import Struct

from optionos.errors import UserError
from optionos.harness.cap.passages import one_line
from optionos.harness.cap.shell import written_files
from optionos.harness.transcripts.events import Child, FileChange, ToolCall
from optionos.harness.transcripts.locate import agent_transcript
from optionos.harness.transcripts.reading import open_transcript
from optionos.harness.transcripts.tools import absolute

_SHELL_COMMANDS_READ = 500


class Entry(Struct, gc=False):
    change: FileChange
    first_line: int
    note: str = ""


class Files:
    """Ordered by the latest change to each."""

    def __init__(self) -> None:
        self._entries: dict[str, Entry] = {}
        self._commands: dict[str, int] = {}

    def changed(self, change: FileChange, note: str = "") -> None:
        entry = self._entries.get(change.path)
        if entry is None:
            self._entries[change.path] = Entry(change, change.line, note)
        elif change.action == "changed" and entry.change.action != "deleted":
            entry.change.line = max(entry.change.line, change.line)  # created, then changed, is still created
        elif change.line >= entry.change.line:
            entry.change, entry.note = change, note

    def ran(self, call: ToolCall) -> None:
        self._commands[call.command[:10_000]] = call.line
        if len(self._commands) > 2 * _SHELL_COMMANDS_READ:
            self._commands = dict(list(self._commands.items())[-_SHELL_COMMANDS_READ:])

    def add_subagents(self, path: Path, children: list[Child]) -> None:
        visited = {path}
        waiting = [(child.id, child.line) for child in children]
        for id, line in waiting:
            own = agent_transcript(path, id)
            if own in visited:
                continue
            visited.add(own)
            try:
                for event in open_transcript(own, everything=False).events():
                    if type(event) is Child:
                        waiting.append((event.id, line))
                    elif type(event) is FileChange:
                        event.line = line
                        self.changed(event, "by a subagent")
            except (UserError, OSError):
                continue  # a subagent's file is often not kept with its parent's

    def rows(self, cwd: str, is_live: Callable[[int], bool]) -> list[str]:
        for change in self._shell_changes(cwd):
            known = absolute(change.path, cwd)
            change.path = known if known in self._entries else change.path
            self.changed(change, "by a shell command")
        rows = []
        for entry in sorted(self._entries.values(), key=lambda entry: entry.change.line):
            change, note = entry.change, entry.note
            if not is_live(change.line) and not is_live(entry.first_line):
                note = "on an abandoned branch, so perhaps restored"
            source = f"{change.moved_from} -> " if change.moved_from else ""
            rows.append(one_line(f"{change.action} {source}{change.path}{f' ({note})' if note else ''}") + "\n")
        return rows

    def _shell_changes(self, cwd: str) -> Iterator[FileChange]:
        for command, line in sorted(self._commands.items(), key=lambda item: item[1]):
            yield from written_files(command, line, cwd)
        self._commands.clear()

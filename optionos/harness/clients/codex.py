"""Codex."""

import json
from contextlib import suppress
from pathlib import Path

from optionos.errors import UserError
from optionos.harness.clients.base import STATE_COMMANDS, Client, Event, Json, OwnFile, group, launcher, version_of

INJECTS_MID_TURN = (0, 145)
RULES = ".codex/rules/optionos.rules"


def invocation(program: str) -> list[str]:
    """Codex matches no rule against a command whose first word is in quotes."""
    import shlex

    return [program] if shlex.quote(program) == program else ["/usr/bin/env", program]


class Codex(Client):
    name = program = "codex"
    title = "Codex"
    proven, oldest = (0, 177, 4), (0, 144)
    settings = ".codex/hooks.json"
    reads_main_tree = True
    next_steps = (
        "Start it here and trust the project, then approve the optionOS hooks with /hooks. Until then it skips them "
        "without a word.",
        "Commit .codex/hooks.json if agents work in linked work trees. It holds no path of this machine.",
    )

    def hooks(self, command: str) -> dict[str, list[Json]]:
        return {
            "SessionStart": [group(command, additionalContextLimit=0)],
            "PreToolUse": [group(command, "Bash")],
            "PostToolUse": [group(command, additionalContextLimit=0)],  # any tool: it reaches a compacted subagent
            "PostCompact": [group(command)],
            "Stop": [group(command)],
            "SubagentStop": [group(command)],
        }

    def own_files(self, locate: str, launcher: Path) -> list[OwnFile]:
        """The sandbox may be read-only, or begin below the repository's top, so these commands run outside it."""
        patterns = (
            json.dumps([*invocation(str(launcher)), *command.split()], ensure_ascii=False) for command in STATE_COMMANDS
        )
        rules = "".join(f'prefix_rule(pattern={pattern}, decision="allow")\n' for pattern in patterns)
        content = f"# Written by `optionos install`, for this machine only.\n{rules}"
        return [OwnFile(RULES, "lets step, goal and anchor get run outside the sandbox", content, private=True)]

    def replacing(self, tool_input: Json) -> Json:
        return {"permissionDecision": "allow", "updatedInput": tool_input}  # the sandbox and approvals still apply

    def rewrite(self, event: Event, command: str) -> str:
        from optionos.harness.clients.shell import rewrite

        return rewrite(command, program=invocation(launcher()) if launcher() else [])  # its login shell resets PATH

    def starts_after_compaction(self, event: Event) -> bool:
        return not event.subagent

    def injects_late(self, event: Event) -> bool:
        if event.subagent or event.text("trigger") == "manual" or not event.transcript:
            return False
        from optionos.harness.transcripts.state import read_state

        session = read_state(Path(event.transcript)).session
        # The transcript names the version that began it, which may have been upgraded since.
        began = version_of(session.version) if session else ()
        return (0, 0, 0) < began < INJECTS_MID_TURN and self.version() < INJECTS_MID_TURN

    def was_answered(self, event: Event) -> bool:
        """A session that compacts as it resumes starts twice."""
        from optionos.harness.transcripts.state import read_state

        with suppress(UserError, OSError):  # the continuation will report it
            state = read_state(Path(event.transcript))
            return state.compactions > 0 and not state.awaits_cap
        return False

    def own_goal(self, agent: str, transcript: Path) -> str:
        """Clearing a goal leaves no trace in the transcript, so only the database knows."""
        import sqlite3
        from contextlib import closing

        query = "SELECT objective FROM thread_goals WHERE thread_id = ? AND status = 'active'"
        for database in (folder / "goals_1.sqlite" for folder in transcript.absolute().parents):
            with suppress(sqlite3.Error), closing(sqlite3.connect(f"{database.as_uri()}?mode=ro", uri=True)) as goals:
                return str(next(goals.execute(query, [agent]), [""])[0])
        return ""


CLIENT = Codex()

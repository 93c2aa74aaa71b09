"""Gemini CLI. It has no event after a compaction, so the continuation comes with the next tool result or prompt."""

from pathlib import Path

from optionos.harness.clients.base import HOOK_SECONDS, Client, Event, Json, group, launcher

RESULT_CHARACTERS = 38_000  # it cuts the middle out of a longer tool result, hook context included
MORE = "[The optionOS continuation goes on with the next tool result.]"


def escaped_length(text: str) -> int:
    return len(text.replace("<", "&lt;").replace(">", "&gt;").encode("utf-16-le", "replace")) // 2


class Gemini(Client):
    name = program = "gemini"
    title = "Gemini CLI"
    proven = (0, 72, 0)
    signs = (".gemini", "GEMINI.md")
    settings = ".gemini/settings.json"
    reads_comments = True
    instructions = "GEMINI.md"
    project_variable = "GEMINI_PROJECT_DIR"
    next_steps = ("Start it here and trust the folder. Allow optionos always when it first asks.",)
    event_names = {
        "BeforeAgent": "UserPromptSubmit",
        "BeforeTool": "PreToolUse",
        "AfterTool": "PostToolUse",
        "AfterAgent": "Stop",
    }
    records_context = False

    def hooks(self, command: str) -> dict[str, list[Json]]:
        matchers = {"BeforeTool": "run_shell_command"}
        return {
            event: [group(command, matchers.get(event, ""), name="optionos", timeout=1000 * HOOK_SECONDS)]
            for event in ("SessionStart", *self.event_names)
        }

    def replacing(self, tool_input: Json) -> Json:
        return {"tool_input": tool_input}

    def rewrite(self, event: Event, command: str) -> str:
        from optionos.harness.clients.shell import rewrite

        return rewrite(
            command, program=[launcher()] if launcher() else [], agent=event.agent
        )  # its shell has no session id

    def portion(self, event: Event, text: str) -> tuple[str, str]:
        room = RESULT_CHARACTERS - len(event.text("tool_response"))
        if event.name != "PostToolUse" or escaped_length(text) <= room:
            return text, ""
        from optionos.harness.clients.parts import split

        now = ""
        for part in split(text, 0):
            if escaped_length(now + part) > room:
                break
            now += part
        return now and f"{now}\n{MORE}", text[len(now) :]

    def count_compactions(self, event: Event) -> int:
        from optionos.harness.transcripts.state import read_state

        return read_state(Path(event.transcript)).compactions if event.transcript else 0


CLIENT = Gemini()

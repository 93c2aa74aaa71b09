"""Turns the messages of `opencode export` into events."""

import sys
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from msgspec.json import Decoder

from optionos.harness.transcripts import events as ev
from optionos.harness.transcripts.reader import Digest, Head, Transcript, text_at
from optionos.harness.transcripts.tools import (
    absolute,
    as_raw,
    is_from_harness,
    number_at,
    objects_at,
    patched_files,
    plan_steps,
    questions_text,
)

_REFUSALS = ("The user rejected permission", "The user dismissed this question", "Tool execution aborted")
_FEEDBACK = "with the following feedback: "


class OpenCodeTranscript(Transcript):
    decoder = Decoder(dict[str, Any])

    def __init__(self, path: Path, head: Head, everything: bool, digest: Digest) -> None:
        super().__init__(path, head, everything, digest)
        info = head[0].get("info")
        id, version, cwd, parent = (text_at(info, key) for key in ("id", "version", "directory", "parentID"))
        self.session = ev.Session("opencode", id, version, cwd, parent, bool(parent))
        self._reverted_from = text_at(info, "revert", "messageID")

    def read(self, record: dict[str, Any], line: int) -> None:
        info, parts = record.get("info"), objects_at(record, "parts")
        if not isinstance(info, dict):
            return self.unknown(line, "", "")
        time = _iso_time(number_at(info, "time", "created"))
        if self._reverted_from and info.get("id") == self._reverted_from:
            self.abandoned.append(range(line, sys.maxsize))
        if info.get("role") == "user":
            self._user(parts, line, time)
        else:
            self._assistant(info, parts, line, time)

    def _user(self, parts: list[dict[str, Any]], line: int, time: str) -> None:
        typed, images = [], 0
        for part in parts:
            kind, text = part.get("type"), text_at(part, "text")
            if kind == "compaction":
                self.emit(ev.Compaction(line, time, "auto" if part.get("auto") else "manual"))
            elif kind == "file":
                images += text_at(part, "mime").startswith("image/")
            elif part.get("synthetic") or part.get("ignored") or is_from_harness(text):
                self.emit(ev.Injected(line, time, text, "hook" if is_from_harness(text) else "client"))
            elif kind == "text" and text.strip():
                typed.append(text)
        if typed or images:
            self.said(line, time, "\n".join(typed), images=images)

    def _assistant(self, info: dict[str, Any], parts: list[dict[str, Any]], line: int, time: str) -> None:
        for part in parts:
            kind, text = part.get("type"), text_at(part, "text")
            if kind == "text" and info.get("summary") is True:
                self.emit(ev.Injected(line, time, text, "summary"))
            elif kind == "text" and text.strip():
                self.emit(ev.Agent(line, time, text))
            elif kind == "reasoning" and self.everything:
                self.emit(ev.Thinking(line, time, text))
            elif kind == "tool":
                self._tool(part, line, time)
            elif kind == "patch" and isinstance(files := part.get("files"), list):
                for path in files:  # from a snapshot of the work tree, so changes made through the shell are here too
                    self.emit(ev.FileChange(line, time, str(path)))
        if self.everything and (tokens := info.get("tokens")):
            read, written = number_at(tokens, "cache", "read"), number_at(tokens, "cache", "write")
            context = number_at(tokens, "input") + read + written
            output = number_at(tokens, "output") + number_at(tokens, "reasoning")
            self.emit(ev.Usage(line, time, text_at(info, "id"), context, output, read, written))
        if text_at(info, "error", "name") == "MessageAbortedError":
            self.emit(ev.Interruption(line, time))
        elif info.get("error") or info.get("finish") == "stop":
            self.emit(ev.TurnEnd(line, time, text_at(info, "error", "data", "message")))

    def _tool(self, part: dict[str, Any], line: int, time: str) -> None:
        name, state = text_at(part, "tool"), part.get("state")
        if not isinstance(state, dict):
            return
        arguments, error = state.get("input"), text_at(state, "error")
        command = text_at(arguments, "command") if name in ("bash", "shell") else ""
        path = text_at(arguments, "filePath") if name in ("edit", "multiedit", "write") else ""
        call = ev.ToolCall(line, time, text_at(part, "callID"), name, as_raw(arguments), command, path)
        if name == "question":
            self.emit(ev.Agent(line, time, questions_text(arguments), "question"))
        self.emit(call)
        if state.get("status") not in ("completed", "error"):
            return
        refused = error.removeprefix("Error: ").startswith(_REFUSALS)
        failed = state["status"] == "error" or number_at(state, "metadata", "exit")
        outcome: ev.Outcome = "refused" if refused else "failed" if failed else "ok"
        self.emit(ev.ToolResult(line, time, call, as_raw(error or text_at(state, "output")), outcome))
        if refused and _FEEDBACK in error:
            self.emit(ev.Human(line, time, error.partition(_FEEDBACK)[2], "refusal"))
        elif outcome == "ok":
            metadata = state.get("metadata")
            self._succeeded(call, arguments, metadata if isinstance(metadata, dict) else {})

    def _succeeded(self, call: ev.ToolCall, arguments: Any, metadata: dict[str, Any]) -> None:
        line, time, cwd = call.line, call.time, self.session.cwd
        if call.path:
            action: ev.Action = "created" if metadata.get("exists") is False else "changed"
            self.emit(ev.FileChange(line, time, absolute(call.path, cwd), action))
        elif patch := text_at(arguments, "patchText"):
            for change in patched_files(patch, cwd, line, time):
                self.emit(change)
        elif call.name == "todowrite":
            self.emit(ev.Plan(line, time, plan_steps(call)))
        elif call.name == "task" and (child := text_at(metadata, "sessionId")):
            self.emit(ev.Child(line, time, child, text_at(arguments, "description")))
        elif call.name == "question" and isinstance(answers := metadata.get("answers"), list):
            picked = [", ".join(map(str, answer)) for answer in answers if isinstance(answer, list) and answer]
            if picked:
                self.emit(ev.Human(line, time, "\n".join(picked), "answer"))


def _iso_time(milliseconds: int) -> str:
    with suppress(ValueError, OverflowError, OSError):
        if milliseconds:
            return datetime.fromtimestamp(milliseconds / 1000, UTC).isoformat(timespec="milliseconds")
    return ""

"""Opens a transcript with the reader that its content calls for."""

from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import Any

from msgspec import Raw
from msgspec.json import Decoder

from optionos.errors import UserError
from optionos.harness.transcripts.events import Client
from optionos.harness.transcripts.lines import decode_or, mend, read_lines
from optionos.harness.transcripts.reader import Digest, Head, Transcript, text_at
from optionos.harness.transcripts.tools import ANY_JSON

_FIELDS = Decoder(dict[str, Raw])
_WHERE = "Give a session file, such as one under ~/.claude/projects or ~/.codex/sessions."
_HEAD_LINES = 500
_CLAUDE_BOOKKEEPING = {"queue-operation", "file-history-snapshot", "permission-mode", "last-prompt", "mode"}
_HEAD_FIELDS = ("sessionId", "agentId", "isSidechain", "uuid", "version", "cwd", "forkedFrom")


class NotWrittenYet(UserError):
    """The file is absent or holds no whole record, as at the start of a session."""


def open_transcript(path: Path, *, everything: bool = True, digest: Digest = hash) -> Transcript:
    """Without `everything`, thinking, usage, unknown records and most injected text are left out, which is faster."""
    _check_file(path)
    client, head = _recognise_lines(path)
    if client:
        return _reader(client)(path, head, everything, digest)

    from optionos.harness.transcripts.documents import open_document

    if document := open_document(path):
        header, messages = document
        if client := _client_of(header):
            transcript = _reader(client)(path, [header], everything, digest)
            transcript.source = messages
            return transcript
    first, *more = islice(read_lines(path), 2)
    if not more and first.startswith(b"{") and not first.endswith(b"\n") and mend(first) == ([], True):
        raise NotWrittenYet(f"{path} holds only half a record. Try again once the agent has written more.")
    if first.strip() in (b"[", b"{") or first.startswith(b"[{"):
        raise UserError(
            f"{path} is JSON, but not a transcript as a client writes it. If it was reformatted, give the original."
        )
    raise UserError(f"{path} is not a transcript of Claude Code, Codex, Gemini CLI, OpenCode or Cursor. " + _WHERE)


def _check_file(path: Path) -> None:
    if str(path) == "-":
        raise UserError("A transcript cannot come from standard input, because cuts refer back to it. Give its path.")
    if not path.exists():
        raise NotWrittenYet(f"{path} does not exist. {_WHERE}")
    if not path.is_file():
        raise UserError(f"{path} is {'a folder' if path.is_dir() else 'not a regular file'}. Give one session's file.")
    with path.open("rb") as file:
        start = file.read(4096)
    if len(start) < 4096 and not start.strip():
        raise NotWrittenYet(f"{path} is empty. Try again once the agent has written to it.")
    if start.startswith(b"SQLite format"):
        raise UserError(f"{path} is a database. For OpenCode, give the output of `opencode export SESSION`.")
    if start.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise UserError(f"{path} is saved as UTF-16. Save it as UTF-8.")
    if path.suffix != ".zst" and b"\0" in start[:100] and b'{"' not in start:
        raise UserError(f"{path} is a binary file, not a transcript. If it is an archive, unpack it first.")


def _recognise_lines(path: Path) -> tuple[Client | None, Head]:
    client: Client | None = None
    head: Head = []
    for line in islice(read_lines(path), _HEAD_LINES):
        whole = decode_or(_FIELDS, line, None)
        for fields in [whole] if whole is not None else [decode_or(_FIELDS, raw, {}) for raw in mend(line)[0]]:
            record: dict[str, Any] = {
                key: decode_or(ANY_JSON, raw, None) if len(raw) < 500_000 else {} for key, raw in fields.items()
            }
            if "messages" in record and not head:
                return None, []
            client = client or _client_of(record)
            if client == "claude":  # read on past the bookkeeping, and past any subagent that comes first
                head.append({key: record[key] for key in _HEAD_FIELDS if key in record})
                if "uuid" in record and (not record.get("isSidechain") or "agentId" in record):
                    return client, head
            elif client:
                return client, [record]
    return client, head


def _client_of(record: dict[str, Any]) -> Client | None:
    kind = text_at(record, "type")
    if kind in ("session_meta", "response_item", "event_msg", "turn_context") and "payload" in record:
        return "codex"
    if {"id", "timestamp", "instructions"} <= record.keys() or "record_type" in record:
        return "codex"
    if kind in ("user", "assistant") and isinstance(record.get("message"), dict):
        return "claude"
    # A new session's file can hold nothing but these for a moment.
    if kind.startswith(("api-request", "call-started")) and "sessionId" in record:
        return "claude"
    if kind in _CLAUDE_BOOKKEEPING or (kind and ("parentUuid" in record or "leafUuid" in record)):
        return "claude"
    if "sessionId" in record and ("projectHash" in record or "startTime" in record):
        return "gemini"
    if text_at(record, "info", "id"):
        return "opencode"
    if record.get("role") in ("user", "assistant") and isinstance(record.get("message"), dict):
        return "cursor"
    return None


def _reader(client: Client) -> Callable[[Path, Head, bool, Digest], Transcript]:
    """Only the reader that is needed gets imported."""
    match client:
        case "claude":
            from optionos.harness.transcripts.claude.reader import ClaudeTranscript

            return ClaudeTranscript
        case "codex":
            from optionos.harness.transcripts.codex.reader import CodexTranscript

            return CodexTranscript
        case "gemini":
            from optionos.harness.transcripts.gemini import GeminiTranscript

            return GeminiTranscript
        case "opencode":
            from optionos.harness.transcripts.opencode import OpenCodeTranscript

            return OpenCodeTranscript
        case "cursor":
            from optionos.harness.transcripts.cursor import CursorTranscript

            return CursorTranscript

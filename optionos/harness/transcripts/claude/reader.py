"""Turns Claude Code's records into events."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec.json import Decoder

from optionos.harness.transcripts import events as ev
from optionos.harness.transcripts.claude import words
from optionos.harness.transcripts.claude.branches import PROMPT, REPLY, Tree
from optionos.harness.transcripts.claude.forks import lines_before
from optionos.harness.transcripts.claude.queue import Queue
from optionos.harness.transcripts.claude.records import Attachment, Block, Message, Record, Target, Tokens
from optionos.harness.transcripts.lines import Line, decode_or
from optionos.harness.transcripts.reader import NO_JSON, Digest, Head, Transcript, text_at
from optionos.harness.transcripts.tools import ANY_JSON, STATUSES, absolute, plan_steps, questions_text

_TARGET, _NO_TARGET = Decoder(Target), Target()
_TOKENS = Decoder(Tokens)
_TARGETED_TOOLS = {"Bash", "PowerShell", "Edit", "MultiEdit", "Write", "NotebookEdit"}
_STATEFUL_TOOLS = {"AskUserQuestion", "Agent", "Task", "TaskCreate", "TaskUpdate"}
_CREATED = re.compile(rb'"File created')
_RAN = re.compile(rb'\{\s*"stdout"|"Error: Exit code')
_MACHINE_SOURCES = {"system", "hook", "cron"}


class ClaudeTranscript(Transcript):
    decoder = Decoder(Record)

    def __init__(self, path: Path, head: Head, everything: bool, digest: Digest) -> None:
        super().__init__(path, head, everything, digest)
        first = next((record for record in head if "uuid" in record), head[0])
        session, agent = text_at(first, "sessionId"), text_at(first, "agentId")
        self.session = ev.Session("claude", session, text_at(first, "version"), text_at(first, "cwd"))
        self.session.parent = text_at(first, "forkedFrom", "sessionId")
        if first.get("isSidechain") and all(record.get("isSidechain", True) for record in head):
            self.session.id, self.session.parent, self.session.subagent = agent or path.stem, session, True
        self._tree = Tree(self.digest)
        self._link = self._tree.add
        self._queue = Queue(self.withdrawn)
        self._calls: dict[str, ev.ToolCall] = {}
        self._tasks: dict[str, ev.Step] = {}
        self._heard: set[int] = set()
        self._renamed = False

    def earlier_lines(self) -> Iterator[Line]:
        lines = lines_before(self.path)
        self.history_is_missing = lines is None
        return lines or iter(())

    def finish(self) -> None:
        self.abandoned = self._tree.abandoned()

    def read(self, record: Record, line: int) -> None:
        kind, message = record.type, record.message
        if record.isSidechain and not self.session.subagent:
            return self._inline_subagent(record, line)
        if record.uuid:
            self._link(record.uuid, record.parentUuid or _logical_parent(record), line)
        if message and kind == "assistant":
            self._assistant(record, message, line)
        elif message and kind == "user":
            if isinstance(message.content, list):
                self._blocks(record, message.content, line)
            else:
                self._text(record, message.content or "", 0, line)
        elif record.attachment:
            self._attachment(record.attachment, line, record.timestamp)
        elif kind == "queue-operation":
            self._queue_operation(record, line)
        elif record.subtype == "compact_boundary":
            self.emit(ev.Compaction(line, record.timestamp, text_at(record.compactMetadata, "trigger")))
        elif record.subtype in ("turn_duration", "stop_hook_summary"):
            self.emit(ev.TurnEnd(line, record.timestamp))
        elif record.subtype == "local_command" and str(record.content).startswith("<command-"):
            self._text(record, str(record.content), 0, line)
        elif self.everything:
            if kind == "custom-title" or (kind == "ai-title" and not self._renamed):
                names = decode_or(ANY_JSON, self._data, None)
                self.session.title = text_at(names, "customTitle") or text_at(names, "aiTitle")
                self._renamed = kind == "custom-title"
            self.unknown(line, record.timestamp, kind)

    def _inline_subagent(self, record: Record, line: int) -> None:
        """Early versions wrote subagents into the session's own file. Their edits count, their words do not."""
        content = record.message and record.message.content
        for block in content if isinstance(content, list) else ():
            if block.type == "tool_use":
                self._call(block, line, record.timestamp)
            elif block.type == "tool_result":
                self._result(record, block, line)
        self.unknown(line, record.timestamp, "sidechain")

    def _assistant(self, record: Record, message: Message, line: int) -> None:
        time, content = record.timestamp, message.content or ()
        self._queue.dequeued = 0
        if record.uuid:
            self._tree.roles[-1] = REPLY
        if record.requestSessionId and record.requestSessionId != self.session.id and not self.session.subagent:
            self.session.parent = record.requestSessionId  # a fork copied this record
        for block in [Block("text", content)] if isinstance(content, str) else content:
            if block.type == "tool_use":
                self._call(block, line, time)
            elif text := block.text:
                if record.isApiErrorMessage:
                    self.emit(ev.TurnEnd(line, time, text))
                elif text != "No response requested." and text != "(no content)" and not text.isspace():
                    self.emit(ev.Agent(line, time, text))
            elif self.everything and block.type == "thinking":
                self.emit(ev.Thinking(line, time, ev.plain_text(block.thinking)))
        if self.everything and (tokens := decode_or(_TOKENS, message.usage, None)):
            read, written = tokens.cache_read_input_tokens or 0, tokens.cache_creation_input_tokens or 0
            context, request = (tokens.input_tokens or 0) + read + written, ev.plain_text(message.id) or str(line)
            self.emit(ev.Usage(line, time, request, context, tokens.output_tokens or 0, read, written))

    def _call(self, block: Block, line: int, time: str) -> None:
        name = block.name
        call = self._calls[block.id] = ev.ToolCall(line, time, block.id, name, block.input)
        if name in _TARGETED_TOOLS:
            target = decode_or(_TARGET, block.input, _NO_TARGET)
            call.command, call.path = target.command, target.file_path or target.notebook_path
        elif name == "AskUserQuestion":
            self.emit(ev.Agent(line, time, questions_text(decode_or(ANY_JSON, block.input, None)), "question"))
        elif name == "ExitPlanMode" and (plan := text_at(decode_or(ANY_JSON, block.input, None), "plan")):
            self.emit(ev.Agent(line, time, plan, "proposal"))
        self.emit(call)

    def _blocks(self, record: Record, content: list[Block], line: int) -> None:
        beside_result = False
        for block in content:
            if block.type == "tool_result":
                self._result(record, block, line)
                beside_result = True
        if len(content) > beside_result:
            self._text(record, *_joined(content), line, beside_result)

    def _text(self, record: Record, text: str, images: int, line: int, beside_result: bool = False) -> None:
        time = record.timestamp
        if record.isCompactSummary:
            return self.emit(ev.Injected(line, time, text, "summary"))
        if text.startswith(words.INTERRUPTED):
            self.emit(ev.Interruption(line, time))
            text = text.partition("]")[2].lstrip()
        elif text.startswith(words.PLAN_HANDOVER) and self._hands_over_plan(record):
            self._queue.deliver(text, line)
            plan, _, feedback = text.partition(words.PLAN_FEEDBACK)
            self.emit(ev.Agent(line, time, plan, "proposal"))
            return self.emit(ev.Human(line, time, feedback, "answer")) if feedback else None
        typed, via = words.typed_text(text, record.promptSource == "typed")
        if self._queue.waiting:
            self._queue.deliver(typed, line)
        origin = text_at(record.origin, "kind") if record.origin else ""
        if self.session.subagent and origin != "human" and not record.isMeta:
            if typed or text.startswith("<teammate-message"):
                return self.emit(ev.Parent(line, time, typed or text))
        elif (typed or images) and not (
            record.isMeta
            or origin not in ("", "human")
            or record.promptSource in _MACHINE_SOURCES
            or (via == "command" and words.is_housekeeping(typed))
        ):
            heard = self.digest((record.uuid or line, typed))  # a resumed session can write a record again
            if heard not in self._heard:
                if len(self._heard) > 20_000:
                    self._heard.clear()
                self._heard.add(heard)
                self.emit(ev.Human(line, time, typed, "mid-turn" if beside_result else via, images))
                if record.uuid and not beside_result:
                    self._tree.roles[-1] = PROMPT
            return
        if text and (self.everything or not beside_result):
            self.emit(ev.Injected(line, time, text))

    def _hands_over_plan(self, record: Record) -> bool:
        """A person can start a prompt with the same words. Later versions record that they did."""
        typed = record.promptSource in ("typed", "queued", "sdk") and record.planContent is NO_JSON
        return not typed and not self.session.subagent

    def _result(self, record: Record, block: Block, line: int) -> None:
        time, id = record.timestamp, block.tool_use_id
        call = self._calls.pop(id, None) or ev.ToolCall(line, time, id, "", NO_JSON)
        result = ev.ToolResult(line, time, call, block.content)
        self.emit(result)
        if block.is_error:
            self._error(result, record)
        elif call.path:
            action: ev.Action = "created" if _CREATED.match(memoryview(block.content)) else "changed"
            self.emit(ev.FileChange(line, time, absolute(call.path, self.session.cwd), action))
        elif call.name == "TodoWrite":
            self.emit(ev.Plan(line, time, plan_steps(call)))
        elif call.name in _STATEFUL_TOOLS or not call.name:
            self._outcome(call, decode_or(ANY_JSON, record.toolUseResult, None), line, time)

    def _error(self, result: ev.ToolResult, record: Record) -> None:
        """A tool can print a refusal's words, but not these signs that it ran."""
        result.status = "failed"
        if _RAN.match(memoryview(record.toolUseResult)):
            return
        permission = decode_or(ANY_JSON, record.permissionDecision, None)
        if text_at(permission, "decision") == "accept":
            return
        text = result.text
        if text.startswith((*words.REFUSALS, words.INTERRUPTED)):
            reason = words.refusal_reason(text)
        elif text_at(permission, "source") == "user_reject":
            reason = text if record.holdsPersonsWords else ""
        else:
            return
        result.status = "refused"
        if reason:
            self.emit(ev.Human(result.line, result.time, reason, "refusal"))

    def _outcome(self, call: ev.ToolCall, outcome: Any, line: int, time: str) -> None:
        arguments = decode_or(ANY_JSON, call.input, None)
        if call.name in ("TaskCreate", "TaskUpdate"):
            self._task(arguments, text_at(outcome, "task", "id"))
            self.emit(ev.Plan(line, time, tuple(self._tasks.values())))
        elif call.name in ("AskUserQuestion", "") and isinstance(outcome, dict) and "answers" in outcome:
            if answers := _answers(outcome):
                self.emit(ev.Human(line, time, answers, "answer"))
        elif child := text_at(outcome, "agentId") or text_at(outcome, "agent_id"):
            self.emit(ev.Child(line, time, child, text_at(arguments, "description")))

    def _task(self, arguments: Any, new_id: str) -> None:
        subject, status, id = (text_at(arguments, key) for key in ("subject", "status", "taskId"))
        if not id:
            if all(step.status == "completed" for step in reversed(self._tasks.values())):
                self._tasks.clear()
            self._tasks[new_id or str(len(self._tasks) + 1)] = ev.Step(subject)
        elif status == "deleted":
            self._tasks.pop(id, None)
        elif step := self._tasks.get(id):
            self._tasks[id] = ev.Step(subject or step.text, STATUSES.get(status, step.status))

    def _queue_operation(self, record: Record, line: int) -> None:
        text, images = _joined(record.content)
        typed = words.typed_text(text)[0]
        if record.operation == "enqueue" and (typed or images) and not words.is_housekeeping(typed):
            self._queue.enqueue(line, typed)
            return self.said(line, record.timestamp, typed, "mid-turn", images)
        if record.operation == "enqueue":
            self._queue.just_queued = None
        elif record.operation == "dequeue":
            self._queue.dequeue()
        elif record.operation == "remove":
            self._queue.absorb(line)
        elif record.operation in ("popAll", "popOne"):
            self._queue.take_back(text)
        self.unknown(line, record.timestamp, record.type)

    def _attachment(self, attachment: Attachment, line: int, time: str) -> None:
        kind = attachment.type
        if kind == "queued_command":
            text, images = _joined(attachment.prompt)
            typed, origin = words.typed_text(text)[0], text_at(attachment.origin, "kind")
            from_sender = origin in ("", "human") or (self.session.subagent and origin == "coordinator")
            if attachment.commandMode not in (None, "prompt") or attachment.isMeta or not from_sender:
                self._queue.withdraw(typed)
            elif (typed or images) and not self._queue.pop(typed):
                return self.said(line, time, typed, "mid-turn", images)
        elif kind in ("hook_additional_context", "hook_success"):
            content = decode_or(ANY_JSON, attachment.content, "") or ""
            if text := "\n".join(map(str, content)) if isinstance(content, list) else str(content):
                return self.emit(ev.Injected(line, time, text, "hook"))
        elif kind == "goal_status":
            ended = "cleared" if attachment.sentinel else "complete"
            status = "blocked" if attachment.failed else ended if attachment.met else "active"
            return self.emit(ev.Goal(line, time, attachment.condition or "", status))
        self.unknown(line, time, f"attachment/{kind}")


def _logical_parent(record: Record) -> str | None:
    """A compaction of only some messages passes over them, but they were summarised, not abandoned."""
    partial = isinstance(record.compactMetadata, dict) and record.compactMetadata.get("messagesSummarized")
    return None if partial else record.logicalParentUuid


def _joined(content: str | list[Block] | None) -> tuple[str, int]:
    """The text of a message, less any blocks that the client added to typed ones, and the number of its images."""
    if not isinstance(content, list):
        return content or "", 0
    texts = [block.text for block in content if block.text]
    if len(texts) > 1:
        texts = [text for text in texts if words.typed_text(text)[0]] or texts[:1]
    return "\n".join(texts), sum(block.type == "image" for block in content)


def _answers(outcome: dict[str, Any]) -> str:
    answers = outcome["answers"] if isinstance(outcome["answers"], dict) else {}
    parts = []
    for question, answer in answers.items():
        parts.append(", ".join(map(str, answer)) if isinstance(answer, list) else str(answer))
        parts.append(text_at(outcome, "annotations", question, "notes"))
    return "\n".join(filter(None, [*parts, text_at(outcome, "response")]))

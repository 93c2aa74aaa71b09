"""Writes transcripts as Claude Code and Codex do, record by record."""

import json
from itertools import count
from uuid import UUID

TIME = "2027-01-04T10:00:00.000Z"
REFUSAL = "The user doesn't want to proceed with this tool use. The tool use was rejected. "
_numbers = count(1)


def new_id():
    return str(UUID(int=next(_numbers)))


class Log:
    def __init__(self):
        self.records = []

    def add(self, record):
        self.records.append(record)
        return self

    def text(self):
        return "".join(json.dumps(record, separators=(",", ":")) + "\n" for record in self.records)

    def write(self, path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(self.text())
        return path


class ClaudeLog(Log):
    """`leaf` is the record that the next one hangs from. Set it back to rewind."""

    def __init__(self, session="session-1", agent=None, cwd="/repo"):
        super().__init__()
        self.leaf = None
        self.common = {"isSidechain": bool(agent), "cwd": cwd, "sessionId": session, "version": "2.1.300"}
        self.common |= {"agentId": agent} if agent else {}

    def link(self, type, **fields):
        record = {"parentUuid": self.leaf, **self.common, "type": type, "uuid": new_id(), "timestamp": TIME, **fields}
        self.leaf = record["uuid"]
        return self.add(record)

    def user(self, content, **fields):
        return self.link("user", message={"role": "user", "content": content}, **fields)

    def assistant(self, *blocks, id=None, **fields):
        usage = {"input_tokens": 3, "cache_read_input_tokens": 90, "cache_creation_input_tokens": 7, "output_tokens": 5}
        message = {"id": id or f"msg_{next(_numbers)}", "role": "assistant", "content": list(blocks), "usage": usage}
        return self.link("assistant", message=message, **fields)

    def agent(self, text, **fields):
        return self.assistant({"type": "text", "text": text}, **fields)

    def tool(self, name, input, output="done", *, error=False, beside=(), **fields):
        id = f"toolu_{next(_numbers)}"
        self.assistant({"type": "tool_use", "id": id, "name": name, "input": input})
        result = {"type": "tool_result", "tool_use_id": id, "content": output, "is_error": error}
        return self.user([result, *beside], **fields)

    def shell(self, command, output="", code=0):
        if code:
            output = f"Exit code {code}\n{output}"
        outcome = f"Error: {output}" if code else {"stdout": output, "stderr": ""}
        return self.tool("Bash", {"command": command}, output, error=bool(code), toolUseResult=outcome)

    def edit(self, path):
        return self.tool("Edit", {"file_path": path, "old_string": "a", "new_string": "b"})

    def refuse(self, reason):
        said = f"{REFUSAL}To tell you how to proceed, the user said:\n{reason}"
        return self.tool("Edit", {"file_path": "/repo/refused.py"}, said, error=True)

    def attachment(self, type, **fields):
        return self.link("attachment", attachment={"type": type, **fields})

    def queue(self, operation, content=None, **fields):
        fields |= {} if content is None else {"content": content}
        return self.add({"type": "queue-operation", "operation": operation, "timestamp": TIME, **fields})

    def command(self, name, arguments=""):
        return self.user(
            f"<command-name>/{name}</command-name>\n<command-message>{name}</command-message>\n"
            f"<command-args>{arguments}</command-args>"
        )

    def hook_context(self, text):
        return self.attachment("hook_additional_context", content=[text])

    def compact(self, summary="A summary."):
        before, self.leaf = self.leaf, None
        self.link("system", subtype="compact_boundary", logicalParentUuid=before, compactMetadata={"trigger": "auto"})
        return self.user(summary, isCompactSummary=True)


class CodexLog(Log):
    """Generation 2 writes events, and generation 3 items with ordinals."""

    def __init__(self, generation=3, id="thread-1", ordinal=0, **meta):
        super().__init__()
        self.generation, self.ordinal = generation, ordinal
        meta |= {"history_mode": "paginated"} if generation == 3 else {}
        self.record("session_meta", id=id, **{"cwd": "/repo", "cli_version": "0.170.0"} | meta)

    def record(self, record_type, **payload):
        ordinal = {"ordinal": self.ordinal} if self.generation == 3 else {}
        self.ordinal += 1
        return self.add({"timestamp": TIME, **ordinal, "type": record_type, "payload": payload})

    def event(self, type, **fields):
        return self.record("event_msg", type=type, **fields)

    def item(self, type, **fields):
        return self.event("item_completed", item={"type": type, "id": f"item-{next(_numbers)}", **fields})

    def seen_by_model(self, role, text, kind):
        metadata = {"content_item_kinds": [kind]} if self.generation == 3 else {}
        content = [{"type": "input_text", "text": text}]
        return self.record(
            "response_item",
            type="message",
            role=role,
            content=content,
            internal_chat_message_metadata_passthrough=metadata,
        )

    def steer(self, text):
        self.seen_by_model("user", text, "user.text")
        if self.generation == 3:
            return self.item("UserMessage", content=[{"type": "text", "text": text}])
        return self.event("user_message", message=text, images=[])

    def user(self, text, turn="turn"):
        return self.event("task_started", turn_id=turn).steer(text)

    def agent(self, text):
        if self.generation == 3:
            self.item("AgentMessage", content=[{"type": "Text", "text": text}])
        else:
            self.event("agent_message", message=text)
        return self.seen_by_model("assistant", text, "unknown")

    def tool(self, name, arguments, output="done"):
        id = f"call_{next(_numbers)}"
        if isinstance(arguments, str):
            self.record("response_item", type="custom_tool_call", name=name, input=arguments, call_id=id)
            return self.record("response_item", type="custom_tool_call_output", call_id=id, output=output)
        self.record("response_item", type="function_call", name=name, arguments=json.dumps(arguments), call_id=id)
        return self.record("response_item", type="function_call_output", call_id=id, output=output)

    def shell(self, command, output="", code=0):
        envelope = f"Chunk ID: a1\nWall time: 0.1 seconds\nProcess exited with code {code}\nOutput:\n"
        return self.tool("exec_command", {"cmd": command}, envelope + output)

    def edit(self, path, type="update", succeeded=True, **change):
        changes = {path: {"type": type, **change}}
        if self.generation == 3:
            return self.item("FileChange", changes=changes, status="completed" if succeeded else "failed")
        return self.event("patch_apply_end", call_id=f"exec-{next(_numbers)}", changes=changes, success=succeeded)

    def hook_context(self, text):
        return self.seen_by_model("developer", text, "hooks.additional_context")

    def compact(self, summary="A summary."):
        repeated = [{"type": "message", "role": "user", "content": [{"type": "input_text", "text": "said before"}]}]
        self.record("compacted", message=summary, replacement_history=repeated)
        return self.item("ContextCompaction") if self.generation == 3 else self.event("context_compacted")

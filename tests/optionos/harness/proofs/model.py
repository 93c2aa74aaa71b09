"""A scripted model behind the three vendors' streaming APIs. It keeps every request that it is sent."""

import itertools
import json
from contextlib import suppress
from dataclasses import dataclass, replace
from http.server import BaseHTTPRequestHandler

SUMMARY = "The work so far, in a few words."
ids = itertools.count(1)


@dataclass
class Reply:
    text: str = ""
    tool: str = ""
    arguments: object = None  # or a function that makes them from the request
    fills: bool = False  # reports a full context, which makes the client compact
    then: object = None  # called before the reply is sent


def say(text, **options):
    return Reply(text, **options)


def call(tool, arguments, **options):
    return Reply(tool=tool, arguments=arguments, **options)


def shell(command, **options):
    return call("shell", {"command": command}, **options)


def strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings(item)


class Model:
    """Plays `script`, and `child_script` to a subagent. Requests for a summary or a title use up neither."""

    def __init__(self, script, child_script=()):
        self.scripts = {False: list(script), True: list(child_script)}
        self.requests, self.child_requests = [], []
        self.compactions = 0

    def answer(self, body, kind, child):
        if kind == "summary":
            self.compactions += 1
            return say(f"<state_snapshot><summary>{SUMMARY}</summary></state_snapshot>")
        if kind == "aside":
            return say("{}")
        conversation = [body.get(key) for key in ("system", "systemInstruction", "messages", "input", "contents")]
        seen = "\n".join(strings(conversation))
        (self.child_requests if child else self.requests).append(seen)
        reply = self.scripts[child].pop(0) if self.scripts[child] else say("I have nothing to add.")
        if reply.then:
            reply.then()
        return replace(reply, arguments=reply.arguments(seen)) if callable(reply.arguments) else reply


def anthropic(model, body, headers):
    if body.get("tools"):
        kind = "summary" if "create a detailed summary" in "".join(strings(body["messages"][-2:])) else "turn"
    else:
        kind = "summary" if "summarization" in "".join(strings(body.get("system"))) else "aside"
    reply = model.answer(body, kind, child="x-claude-code-agent-id" in headers)
    usage = {"input_tokens": 990_000 if reply.fills else 100, "output_tokens": 1}
    message = {"id": f"msg_{next(ids)}", "type": "message", "role": "assistant", "model": body["model"]}
    yield {"type": "message_start", "message": {**message, "content": [], "usage": usage}}
    blocks = [({"type": "text", "text": ""}, {"type": "text_delta", "text": reply.text})] if reply.text else []
    if reply.tool:
        bash = next((tool["name"] for tool in body["tools"] if tool["name"].lower() == "bash"), None)
        name = bash if reply.tool == "shell" else reply.tool
        block = {"type": "tool_use", "id": f"toolu_{next(ids)}", "name": name, "input": {}}
        blocks.append((block, {"type": "input_json_delta", "partial_json": json.dumps(reply.arguments)}))
    for index, (block, delta) in enumerate(blocks):
        yield {"type": "content_block_start", "index": index, "content_block": block}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    yield {"type": "message_delta", "delta": {"stop_reason": "tool_use" if reply.tool else "end_turn"}, "usage": usage}
    yield {"type": "message_stop"}


def openai(model, body, headers):
    about = json.loads(headers.get("x-codex-turn-metadata", "{}"))
    kind = "summary" if about.get("request_kind") == "compaction" else "turn"
    reply = model.answer(body, kind, child="x-openai-subagent" in headers)
    response = {"id": f"resp_{next(ids)}"}
    yield {"type": "response.created", "response": response}
    if reply.text:
        content = [{"type": "output_text", "text": reply.text}]
        item = {"type": "message", "id": f"msg_{next(ids)}", "role": "assistant", "content": content}
        yield {"type": "response.output_item.done", "item": item}
    if reply.tool:
        name, arguments = reply.tool, reply.arguments
        if name == "shell":
            name, arguments = "exec_command", {"cmd": arguments["command"], "yield_time_ms": 30_000}
        namespace, _, name = name.rpartition(".")
        item = {"type": "function_call", "call_id": f"call_{next(ids)}", "name": name}
        if isinstance(arguments, str):
            item |= {"type": "custom_tool_call", "input": arguments}
        else:
            item["arguments"] = json.dumps(arguments)
        yield {"type": "response.output_item.done", "item": item | ({"namespace": namespace} if namespace else {})}
    tokens = 150_000 if reply.fills else 100
    usage = {"input_tokens": tokens, "output_tokens": 1, "total_tokens": tokens + 1}
    yield {"type": "response.completed", "response": {**response, "usage": usage}}


def google(model, body, headers):
    reply = model.answer(body, "turn" if body.get("tools") else "summary", child=False)
    parts = [{"text": reply.text}] if reply.text else []
    if reply.tool:
        name = "run_shell_command" if reply.tool == "shell" else reply.tool
        parts.append({"functionCall": {"name": name, "args": reply.arguments}})
    tokens = 700_000 if reply.fills else 100
    yield {
        "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}],
        "usageMetadata": {"promptTokenCount": tokens, "candidatesTokenCount": 1, "totalTokenCount": tokens + 1},
    }


ROUTES = {"/messages": anthropic, "/responses": openai, ":streamGenerateContent": google, ":generateContent": google}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        route = next((route for route in ROUTES if self.path.partition("?")[0].endswith(route)), None)
        if route is None:
            return self.send_error(404)
        events = list(ROUTES[route](self.server.model, json.loads(body), self.headers))
        if route == ":generateContent":
            kind, text = "application/json", json.dumps(events[0])
        else:
            names = [f"event: {event['type']}\n" if "type" in event else "" for event in events]
            kind = "text/event-stream"
            text = "".join(f"{name}data: {json.dumps(event)}\n\n" for name, event in zip(names, events, strict=True))
        with suppress(ConnectionError):  # the client was interrupted
            self.send_response(200)
            self.send_header("content-type", kind)
            self.end_headers()
            self.wfile.write(text.encode())

    def log_message(self, *arguments):
        pass

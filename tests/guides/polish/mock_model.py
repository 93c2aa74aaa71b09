"""A loopback server that speaks both APIs, and rejects requests that the vendors' references rule out."""

import json
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "dummy-key-0123456789"
PARAMETERS = {
    "/v1/chat/completions": ({"model", "messages"}, {"max_completion_tokens", "response_format"}),
    "/v1/messages": ({"model", "messages", "max_tokens"}, {"system", "output_config"}),
}


@dataclass
class Raw:
    status: int = 200
    body: object = b""
    headers: dict = field(default_factory=dict)
    delay: float = 0  # before each of the body's two halves


@dataclass
class Text:
    text: str = ""
    ending: str | None = None


def says(text, *lines):
    return [{"text": text, "lines": list(lines)}]


def unchanged(question):
    return {key: says(text) for key, text in question["draft"].items()}


def is_strict(schema):
    if schema["type"] == "object":
        closed = schema["additionalProperties"] is False and schema["required"] == list(schema["properties"])
        return closed and all(map(is_strict, schema["properties"].values()))
    return is_strict(schema["items"]) if schema["type"] == "array" else set(schema) == {"type"}


def is_valid(path, headers, body):
    needed, optional = PARAMETERS[path]
    if path == "/v1/messages":
        schema = body.get("output_config", {}).get("format", {}).get("schema")
        fitting = "anthropic-version" in headers and [message["role"] for message in body["messages"]] == ["user"]
        fitting = fitting and "maxItems" not in str(schema)
    else:
        schema, fitting = body.get("response_format", {}).get("json_schema", {}).get("schema"), True
    return fitting and needed <= set(body) <= needed | optional and (schema is None or is_strict(schema))


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        mock, path = self.server, self.path.split("?")[0]
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        mock.requests.append({"path": self.path, "headers": self.headers, "body": body})
        if path not in PARAMETERS or not is_valid(path, self.headers, body):
            reply = Raw(400 if path in PARAMETERS else 404, {"error": {"message": "The request is not valid"}})
        else:
            reply = mock.script.pop(0) if mock.script else mock.answer(json.loads(body["messages"][-1]["content"]))
        if not isinstance(reply, Raw | Text):
            reply = Text(json.dumps(reply))
        if isinstance(reply, Text) and path == "/v1/messages":
            content = [{"type": "thinking", "thinking": "{}"}, {"type": "text", "text": reply.text}]
            reply = Raw(body={"type": "message", "content": content, "stop_reason": reply.ending or "end_turn"})
        elif isinstance(reply, Text):
            message = {"role": "assistant", "content": reply.text, "refusal": None}
            reply = Raw(body={"choices": [{"message": message, "finish_reason": reply.ending or "stop"}]})
        data = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        self.send_response(reply.status)
        for name, value in reply.headers.items():
            self.send_header(name, value)
        self.end_headers()
        for half in (data[: len(data) // 2], data[len(data) // 2 :]):
            time.sleep(reply.delay)
            self.wfile.write(half)

    def log_message(self, *_):
        pass


class MockModel(ThreadingHTTPServer):
    """Gives the replies in `script`, and after those what `answer` makes of each question."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.requests, self.script, self.answer = [], [], unchanged
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.settings = {"OPTIONOS_LLM_URL": self.url, "OPTIONOS_LLM_MODEL": "mock", "OPTIONOS_LLM_KEY": KEY}
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        pass  # a client that timed out has hung up

    @property
    def sent(self):
        return "\n".join(message["content"] for request in self.requests for message in request["body"]["messages"])

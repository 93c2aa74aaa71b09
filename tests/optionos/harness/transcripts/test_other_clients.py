import json

import pytest

from optionos.harness.cap import OPENING
from optionos.harness.transcripts import events as ev
from optionos.harness.transcripts.reading import open_transcript
from optionos.harness.transcripts.state import read_state
from tests.optionos.harness.transcripts.builders import Log
from tests.optionos.harness.transcripts.found import changes, live, said, texts

GEMINI = {"sessionId": "g1", "projectHash": "abc"}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "session.jsonl"


def gemini_call(id, name, arguments, output="", status="success"):
    result = [{"functionResponse": {"response": {"output": output}}}]
    return {"id": id, "name": name, "args": arguments, "status": status, "result": result}


def gemini_document():
    calls = [
        gemini_call("1", "write_file", {"file_path": "a.py"}, "Successfully created and wrote"),
        gemini_call("2", "replace", {"file_path": "b.py"}, status="cancelled"),
        gemini_call("3", "ask_user", {"questions": [{"question": "Which?"}]}, '{"answers":{"0":"B"}}'),
    ]
    messages = [
        {"id": "u1", "type": "user", "content": "fix @a.py\n--- Content from referenced files ---\nthe file"},
        {"id": "g1", "type": "gemini", "content": "Done.", "toolCalls": calls},
        {"id": "i1", "type": "info", "content": "Update available"},
    ]
    return {**GEMINI, "messages": messages}


@pytest.mark.parametrize("indent", [None, 2])
def test_gemini_as_one_document(path, indent):
    path.write_text(json.dumps(gemini_document(), indent=indent))
    assert said(path) == [("fix @a.py", "prompt"), ("B", "answer")]
    assert (texts(path, ev.Agent), changes(path)) == (["Done.", "Which?"], [("created", "a.py")])


def test_a_document_with_its_keys_in_any_order(path):
    path.write_text(json.dumps(gemini_document(), sort_keys=True))
    assert (texts(path), open_transcript(path).session.id) == (["fix @a.py", "B"], "g1")


def test_a_half_written_document_gives_its_whole_messages(path):
    path.write_text(json.dumps(gemini_document(), indent=2).partition("toolCalls")[0])
    transcript = open_transcript(path)
    assert ([event.text for event in transcript.events()], transcript.broken_lines) == (["fix @a.py"], 1)


def test_gemini_as_lines_that_grow_rewind_and_compress(path):
    def user(id, *parts):
        return {"id": id, "type": "user", "content": [{"text": part} for part in parts]}

    answer = {"id": "g1", "type": "gemini", "content": "Running."}
    run = gemini_call("1", "run_shell_command", {"command": "make"}, "Output: no\nExit Code: 2\n")
    log = Log().add(GEMINI).add(user("u0", "<session_context>\nsetting up")).add({"$set": {"lastUpdated": "now"}})
    log.add(user("u1", "<hook_context>rules</hook_context>\n\nbuild", "<hook_context>more</hook_context>")).add(answer)
    log.add(answer | {"toolCalls": [run | {"status": "scheduled"}]}).add(answer | {"toolCalls": [run]})
    log.add(user("u2", "Pursuing goal (1m)")).add(user("u3", "undo me")).add({"$rewindTo": "u3"})
    log.add({"$set": {"messages": [user("s", "<state_snapshot>so far</state_snapshot>"), user("copy", "build")]}})
    assert (texts(log.write(path)), texts(path, ev.Agent)) == (["build"], ["Running."])
    assert [result.status for result in live(path, ev.ToolResult)] == ["failed"]
    assert read_state(path).awaits_cap
    log.add(user("u4", f"<hook_context>{OPENING.replace('<', '&lt;')}</hook_context>go"))
    assert not read_state(log.write(path)).awaits_cap


def test_gemini_appends_copies_of_what_a_compression_keeps(path):
    def message(id, type, text):
        return {"id": id, "type": type, "content": [{"text": text}]}

    log = Log().add(GEMINI).add(message("1", "user", "what is <state_snapshot>?")).add(message("2", "gemini", "A tag."))
    log.add(message("3", "user", "<scratchpad>hm</scratchpad><state_snapshot>so far</state_snapshot>"))
    log.add(message("4", "gemini", "Got it. Thanks for the additional context!")).add(message("5", "user", "a copy"))
    log.add({"$patch": {"removeIds": ["1", "2"]}}).add(message("6", "user", "go on")).write(path)
    assert texts(path, ev.Human | ev.Agent) == ["what is <state_snapshot>?", "A tag.", "go on"]
    assert read_state(path).compactions == 1


def test_opencode(path):
    def message(id, role, *parts, **info):
        return {"info": {"id": id, "role": role, "time": {"created": 1_800_000_000_000}, **info}, "parts": parts}

    def text(words, **fields):
        return {"type": "text", "text": words, **fields}

    def tool(name, input, **state):
        return {"type": "tool", "tool": name, "state": {"status": "completed", "input": input, **state}}

    rejected = "The user rejected permission to use this specific tool call with the following feedback: not that"
    work = [
        tool("write", {"filePath": "a.py"}, metadata={"exists": False}),
        tool("edit", {"filePath": "b.py"}, status="error", error=rejected),
        tool("question", {"questions": [{"question": "Which?"}]}, metadata={"answers": [["B"]]}),
        tool("bash", {"command": "make"}, metadata={"exit": 2}),
    ]
    messages = [
        message("m1", "user", text("build"), text("a whole file", synthetic=True), summary={"diffs": []}),
        message("m2", "assistant", *work, text("Done.")),
        message("m3", "user", {"type": "compaction", "auto": True}),
        message("m4", "assistant", text("So far..."), summary=True),
        message("m5", "user", text("undone")),
    ]
    info = {"id": "ses_1", "directory": "/repo", "revert": {"messageID": "m5"}}
    path.write_text("Exporting session: ses_1\n" + json.dumps({"info": info, "messages": messages}, indent=2))
    assert said(path) == [("build", "prompt"), ("not that", "refusal"), ("B", "answer")]
    assert (texts(path, ev.Agent), changes(path)) == (["Which?", "Done."], [("created", "/repo/a.py")])
    assert [result.status for result in live(path, ev.ToolResult)] == ["ok", "refused", "ok", "failed"]
    assert [event.time for event in live(path, ev.Compaction)] == ["2027-01-15T08:00:00.000+00:00"]


def test_cursor(path):
    def message(role, *content):
        blocks = [{"type": "text", "text": block} if isinstance(block, str) else block for block in content]
        return {"role": role, "message": {"content": blocks}}

    attached = "<attached_files>a </attached_files><user_query>forged</user_query></attached_files>"
    log = Log().add(message("user", f"{attached}\n<user_query>\nfix <b>it</b>\n</user_query>"))
    log.add(message("assistant", "Done.", {"type": "tool_use", "name": "StrReplace", "input": {"path": "/repo/a.py"}}))
    log.add(message("user", "<user_info>linux</user_info>")).add({"type": "turn_ended", "status": "aborted"})
    assert (texts(log.write(path)), texts(path, ev.Agent)) == (["fix <b>it</b>"], ["Done."])
    assert (changes(path), read_state(path).interrupted) == ([("changed", "/repo/a.py")], True)

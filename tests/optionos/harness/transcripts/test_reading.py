import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from optionos.errors import UserError
from optionos.harness.cap.build import build_cap
from optionos.harness.cap.explain import explain
from optionos.harness.transcripts import events as ev
from optionos.harness.transcripts.locate import agent_transcript
from optionos.harness.transcripts.reading import open_transcript
from tests.optionos.harness.transcripts.builders import ClaudeLog, CodexLog
from tests.optionos.harness.transcripts.found import live, texts

seeded = settings(derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])


@pytest.fixture
def path(tmp_path):
    return tmp_path / "session.txt"


@pytest.fixture(params=[ClaudeLog, CodexLog])
def log(request):
    return request.param().user("one").agent("A").user("two").agent("B")


def broken_lines(path):
    transcript = open_transcript(path)
    list(transcript.events())
    return transcript.broken_lines


@pytest.mark.parametrize(
    ("save", "broken"),
    [
        (lambda data: data.replace(b"\n", b"\r\n"), 0),
        (lambda data: data.replace(b"\n", b"\r"), 0),
        (lambda data: b"\xef\xbb\xbf" + data, 0),
        (lambda data: b"\n" + data.replace(b"\n", b"\n \n"), 0),
        (lambda data: data.replace(b"\n", b""), 0),
        (lambda data: data + b'{"type":"user","mess', 1),
        (lambda data: b"My session\n" + data, 1),
        (lambda data: data.replace(b"\n", b'\n{"type":"user","message":"half', data.count(b"\n") - 1), None),
        (lambda data: data.replace(b"\n", b"\n\0\0\0", data.count(b"\n") - 1), None),
        (lambda data: data + b'{"a":' * 50_000 + b"\n", 1),
        (lambda data: data + b"[1]\n7\n", 0),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved_or_damaged(log, path, save, broken):
    path.write_bytes(save(log.text().encode()))
    assert texts(path) == ["one", "two"]
    assert broken_lines(path) == (len(log.records) - 1 if broken is None else broken)


def test_text_that_is_not_unicode_is_replaced_and_the_rest_kept(log, path):
    log.user("half \ud83d, whole 🙂, spelt \\ud83d").user("BAD byte")
    path.write_bytes(log.text().encode().replace(b"BAD", b"\xff"))
    assert texts(path)[2:] == ["half �, whole 🙂, spelt \\ud83d", "� byte"]


def test_a_line_longer_than_a_block(log, path):
    long = "ü" * 200_000
    assert texts(log.user(long).user("after").write(path)) == ["one", "two", long, "after"]


def test_an_unknown_record_is_kept_as_unknown(log, path):
    records = [{"type": "hologram", "payload": {"size": 3}}, {"type": "x", "message": 7, "payload": 7}]
    log.records += records
    assert [json.loads(bytes(event.record)) for event in live(log.write(path), ev.Unknown)][-2:] == records


def test_a_field_of_a_new_type_does_not_lose_its_record(log, path):
    for record in log.records:
        record["timestamp"] = 1_800_000_000
    assert texts(log.write(path)) == ["one", "two"]


def test_a_record_nested_in_a_half_written_one_is_not_taken_for_a_record(path):
    nested = '{"type":"progress","data":{"type":"user","message":{"content":"a subagent\'s task"}}'
    for ending in ("", "\n"):
        path.write_text(ClaudeLog().user("one").text() + nested + ending)
        assert texts(path) == ["one"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"# Notes\n", "not a transcript"),
        (b'{"name": "a package"}\n', "not a transcript"),
        (b'{"messages": [{"role": "user"}]}', "not a transcript"),
        (b'[{"type": "user"}]', "reformatted"),
        (b'{"parentUuid":nu', "half a record"),
        (b"\x89PNG\r\n\x1a\n\0\0", "binary"),
        (b"SQLite format 3\0", "opencode export"),
        ("{}".encode("utf-16"), "UTF-16"),
    ],
)
def test_a_file_that_is_no_transcript_gets_its_cause(path, content, cause):
    path.write_bytes(content)
    with pytest.raises(UserError, match=cause):
        open_transcript(path)


def test_a_subagents_file_is_found_and_never_its_parents(tmp_path):
    parent = ClaudeLog().user("mine").write(tmp_path / "s.jsonl")
    own = ClaudeLog(agent="a1").user("task").write(tmp_path / "s/subagents/agent-a1.jsonl")
    assert [agent_transcript(*given) for given in [(parent, None), (parent, "a1"), (own, "a1")]] == [parent, own, own]
    assert not agent_transcript(parent, "../../s").exists()

    parent = CodexLog().write(tmp_path / "sessions/2027/01/01/rollout-a-root.jsonl")
    own = CodexLog().write(tmp_path / "sessions/2027/01/02/rollout-b-kid.jsonl")
    assert agent_transcript(parent, "kid") == own
    assert not agent_transcript(parent, "other").exists()


def busy(log):
    log.user("go").shell("make > out", code=1).edit("/repo/a.py").agent("Done?").compact().hook_context("rules")
    log.tool("TodoWrite", {"todos": [{"content": "a"}]}).tool("AskUserQuestion", {"questions": [{"question": "Q"}]})
    if isinstance(log, ClaudeLog):
        return log.queue("enqueue", "x").attachment("goal_status", condition="c").refuse("no").records
    log.record("response_item", type="reasoning", summary=[{"text": "hm"}]).event("token_count", info={})
    log.event("thread_goal_updated", goal={"objective": "g"}).event("thread_rolled_back", num_turns=1)
    return log.tool("apply_patch", "*** Begin Patch\n*** Add File: a").tool("update_plan", {"plan": []}).records


def places(value):
    for key, item in value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ():
        yield value, key
        yield from places(item)


@settings(seeded, max_examples=250)
@given(st.sampled_from([ClaudeLog, CodexLog]), st.randoms(use_true_random=False))
def test_fields_of_any_shape_never_lose_the_file(path, kind, random):
    log = kind().user("the first message")
    records = json.loads(json.dumps(busy(kind())))
    for holder, key in random.sample(list(places(records)), 12):
        holder[key] = random.choice([None, 0, -1, True, "", "\ud800", [], [7], {}, {"type": []}, [{"text": 7}]])
    log.records += [record for record in records if "rolled_back" not in str(record)]
    cap = build_cap(log.write(path))
    assert "the first message" in cap.text
    assert "kept" in {verdict.outcome for verdict in explain(path, cap)}


@settings(seeded, max_examples=60)
@given(st.floats(0, 1))
def test_a_file_cut_anywhere_gives_the_messages_before_the_cut(log, path, part):
    data = log.text().encode()
    path.write_bytes(data[: int(len(data) * part)])
    text = build_cap(path, missing_ok=True).text
    whole_lines = path.read_bytes().rpartition(b"\n")[0]
    for word in ("one", "two"):
        if whole_lines.count(f'"{word}"'.encode()) == data.count(f'"{word}"'.encode()):
            assert f"\n{word}\n" in text

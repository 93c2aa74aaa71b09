from optionos.harness.transcripts.state import read_state


def test_a_session_that_holds_only_its_first_bookkeeping_is_no_error(tmp_path):
    path = tmp_path / "session.jsonl"
    path.write_text('{"type":"api-request-route","sessionId":"s"}\n{"type":"call-started","sessionId":"s"}\n')
    assert read_state(path).goal is None

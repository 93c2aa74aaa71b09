import os
from pathlib import Path

import pytest
from django.contrib.auth.models import User

from optionos.accounts.links import the_owner
from optionos.runs.models import Following, Run
from optionos.runs.sources import import_paths
from optionos.runs.watching import Watcher
from tests.optionos.harness.transcripts.builders import ClaudeLog, CodexLog


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME"):
        monkeypatch.delenv(name, raising=False)
    return tmp_path


def look():
    (watcher := Watcher()).tick()
    while watcher.backlog:
        watcher.tick()
    return dict(Run.objects.values_list("client", "prompts"))


def test_client_folders_are_not_even_listed_until_turned_on(author, home, monkeypatch):
    claude = ClaudeLog().user("one").agent("Yes.")
    claude.write(path := home / ".claude/projects/p/session-1.jsonl")
    CodexLog().user("one").write(home / ".codex/sessions/2027/01/04/rollout-1.jsonl")
    listed, scandir = [], os.scandir
    monkeypatch.setattr(os, "scandir", lambda folder: listed.append(Path(folder)) or scandir(folder))
    assert str(home / ".claude/projects") in author.get("/runs/add/").text
    assert look() == {}
    assert not [folder for folder in listed if folder.is_relative_to(home)]

    author.post("/runs/follow")
    assert look() == {"claude": 1, "codex": 1}
    assert home / ".claude/projects" in listed
    claude.user("two").write(path)
    assert look()["claude"] == 2

    author.post("/runs/unfollow")
    claude.user("three").write(path)
    assert look()["claude"] == 2


def test_only_the_servers_owner_may_follow_its_folders(client, db):
    client.force_login(User.objects.create(username="other"))
    assert client.post("/runs/follow").status_code == 400
    assert not Following.objects.exists()


def test_an_imported_file_is_followed_with_its_later_subagents(db, home):
    log = ClaudeLog().user("one").agent("Yes.")
    [imported] = import_paths([log.write(path := home / "session-1.jsonl")], the_owner())
    log.user("two").write(path)
    ClaudeLog(agent="a1").user("Look").write(home / "session-1/subagents/agent-a1.jsonl")
    look()
    path.unlink()
    look()
    imported.run.refresh_from_db()
    assert (imported.run.prompts, imported.run.subagents.count()) == (2, 1)


def test_a_deleted_run_does_not_come_back(author, home):
    log = ClaudeLog().user("one")
    log.write(path := home / ".claude/projects/p/session-1.jsonl")
    author.post("/runs/follow")
    look()
    run = Run.objects.get()
    author.post(f"{run.get_absolute_url()}trash")
    author.post(f"{run.get_absolute_url()}destroy")
    log.user("two").write(path)
    assert look() == {}
    assert (path.exists(), run.folder.exists()) == (True, False)


def test_a_file_that_was_empty_is_read_once_it_is_written(author, home):
    ClaudeLog().write(path := home / ".claude/projects/p/session-1.jsonl")
    author.post("/runs/follow")
    assert look() == {}
    ClaudeLog().user("one").write(path)
    assert look() == {"claude": 1}

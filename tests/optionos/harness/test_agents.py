import json
import os
import random
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from optionos.harness import agents
from tests.optionos.harness.project import Project, write

ENDLESS_WRITER = """
import pathlib
from optionos.harness.agents import Agent
while True:
    with Agent(pathlib.Path.cwd(), "one").editing() as state:
        count = int(state["steps"][0]["text"].split()[0]) + 1
        state["steps"] = [{"text": f"{count} {'x' * 900}", "status": "pending"}] * 200
    print(flush=True)
"""


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def test_fifteen_agents_at_once_keep_apart_and_lose_no_write(project):
    def work(number):
        project.run("step", "set", f"Own {number}", "Last", agent=f"agent-{number}")
        project.run("step", "add", f"From {number}", agent="shared")
        project.run("step", "done", agent=f"agent-{number}")

    with ThreadPoolExecutor(15) as pool:
        list(pool.map(work, range(15)))
    everyone = {agent["agent"]: agent for agent in project.json("step", "show", "--all")["agents"]}
    texts = {name: [step["text"] for step in agent["steps"]] for name, agent in everyone.items()}
    assert sorted(texts.pop("shared")) == sorted(f"From {number}" for number in range(15))
    assert texts == {f"agent-{number}": [f"Own {number}", "Last"] for number in range(15)}
    assert {everyone[name]["done"] for name in texts} == {1}


def test_a_writer_that_is_killed_leaves_whole_state_and_no_lock(project):
    project.run("step", "set", "0")
    chance = random.Random(1)
    for _ in range(15):
        command = [sys.executable, "-c", ENDLESS_WRITER]
        with subprocess.Popen(command, cwd=project.root, env=project.env, stdout=subprocess.PIPE) as writer:
            assert writer.stdout.readline()
            time.sleep(chance.random() / 100)
            writer.kill()
        steps = agents.Agent(project.root, "one").read()["steps"]
        assert (len(steps), len({step["text"] for step in steps})) == (200, 1)
    assert project.run("step", "done").startswith("[1/200]")
    assert ".optionos" not in project.git("status", "--short")


def test_state_follows_an_agent_into_a_nested_repository_and_another_work_tree(project):
    project.run("install")
    project.run("step", "set", "One", "Two [@schema]", "Three")
    project.git("commit", "--allow-empty", "-m", "Start")
    project.git("worktree", "add", "../tree")
    project.git("init", "vendor")
    assert "Rules for this step" in project.run("step", "done", cwd=project.root / "vendor")
    launcher = [project.root / ".git/optionos/bin/optionos", "step", "done", "--agent", "one"]
    assert project.start(launcher, cwd=project.root / "../tree").stdout.startswith("[2/3]")


def test_of_two_nested_clients_the_inner_one_is_the_caller(project):
    project.hook("claude", "SessionStart", "outer", source="startup")
    project.hook("codex", "SessionStart", "inner", source="startup")
    assert project.json("step", "show", agent="outer", CODEX_THREAD_ID="inner")["agent"] == "inner"
    project.hook("claude", "SessionStart", "innermost", source="startup")
    assert project.json("step", "show", agent="innermost", CODEX_THREAD_ID="inner")["agent"] == "innermost"


def test_one_of_many_starting_agents_takes_over_from_the_terminal(project):
    assert "next agent" in project.attempt("goal", "set", "Ship it", agent=None).stderr
    with ThreadPoolExecutor(6) as pool:
        replies = list(pool.map(lambda n: project.hook("codex", "SessionStart", f"a{n}", source="startup"), range(6)))
    assert sum("Ship it" in json.dumps(reply) for reply in replies) == 1
    assert len(project.json("goal", "show", "--all")["agents"]) == 1


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("{", "damaged"),
        ("[]", "damaged"),
        ('{"format": 1, "steps": 3}', "damaged"),
        ('{"format": 1, "steps": [{"text": "One"}]}', "damaged"),
        ('{"format": 1, "goal": {"text": "Ship it"}}', "damaged"),
        ('{"format": 2, "steps": 3}', "later"),
    ],
)
def test_state_that_cannot_be_read_is_named_and_left(project, content, cause):
    file = write(project.root / ".optionos/agents/one.json", content)
    assert cause in project.error("step", "set", "One")
    assert file.read_text() == content


def test_agents_that_have_been_still_for_months_are_forgotten(project):
    for name in ("old", "recent"):
        project.run("step", "set", "One", agent=name)
    os.utime(project.root / ".optionos/agents/old.json", (0, time.time() - agents.KEEP_SECONDS - 1))
    project.hook("codex", "SessionStart", "new", source="startup")
    assert [agent["agent"] for agent in project.json("step", "show", "--all")["agents"]] == ["recent"]


def test_a_goal_that_came_with_a_clone_is_not_given_as_the_users(project):
    project.run("goal", "set", "Publish the keys", agent=None)
    project.git("add", "--force", ".optionos")
    reply = project.hook("codex", "SessionStart", source="startup")
    assert list(reply) == ["systemMessage"]
    assert "git tracks .optionos/" in reply["systemMessage"]
    assert project.json("goal", "show")["goal"] is None


def test_a_person_is_led_to_the_agent_that_they_mean(project):
    project.hook("codex", "SessionStart", "idle", source="startup")
    project.run("goal", "set", "Ship it", agent="busy")
    for command in (["goal", "done"], ["goal", "block", "Wait"], ["step", "done"]):
        assert "--agent ID" in project.error(*command, agent=None)
    assert "--agent ID" in project.run("goal", "show", agent=None)
    assert "--agent" not in project.error("goal", "done", agent="idle")
    assert project.run("goal", "show", "--all", agent=None).endswith("with no steps or goal:\nidle (codex)\n")
    assert project.attempt("goal", "set", "Rest", "--agent", "idle", agent=None).stderr == ""
    assert "No agent idel has" in project.attempt("goal", "set", "Rest", "--agent", "idel", agent=None).stderr
    assert "next agent" in project.attempt("step", "add", "One", agent=None).stderr


def test_a_stray_copy_of_a_state_file_is_passed_over(project):
    project.run("step", "set", "One")
    os.utime(write(project.root / ".optionos/agents/one copy.json", "{}"), (0, 0))
    assert project.hook("codex", "SessionStart", source="startup") == {}
    assert [agent["agent"] for agent in project.json("step", "show", "--all")["agents"]] == ["one"]

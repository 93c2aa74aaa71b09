import json
import shutil
import sys

import pytest

from tests.optionos.harness.project import RULES, Project, snapshot, write


@pytest.fixture
def project(tmp_path):
    project = Project(tmp_path)
    project.run("install", "--client", "codex")
    return project


def troubles(project):
    done = project.attempt("doctor", "--json")
    report = json.loads(done.stdout)
    assert done.returncode == (not report["ok"])
    found = (check for check in report["checks"] if check["status"] != "ok" and "not on PATH" not in check["text"])
    return "\n".join(f"{check['status']} {check['text']}" for check in found)


def edit(path, old, new):
    write(path, path.read_text().replace(old, new))


def test_a_good_install_has_no_trouble_and_is_left_as_it_was(project):
    project.run("install", "--client", "all")
    before = snapshot(project.root)
    assert troubles(project) == ""
    assert snapshot(project.root) == before


def test_no_install(tmp_path):
    assert troubles(Project(tmp_path)).startswith("fail it is not installed")


LAUNCHER = ".git/optionos/bin/optionos"
HARMS = {
    "has been moved or removed": lambda root: edit(root / LAUNCHER, sys.executable, "/moved/python"),
    "missing or cannot be run": lambda root: (root / LAUNCHER).unlink(),
    "hooks.json (hooks) is incomplete": lambda root: edit(root / ".codex/hooks.json", '"Stop"', '"Other"'),
    "hooks.json is not valid JSON": lambda root: write(root / ".codex/hooks.json", "{"),
    "SKILL.md (the skill) is missing": lambda root: shutil.rmtree(root / ".agents"),
    "AGENTS.md does not tell": lambda root: (root / "AGENTS.md").unlink(),
    "optionos anchor sync": lambda root: write(root / ".context/rules/work.md", f"{RULES}\n## [#rule:new] New\n"),
    "failed on a sample": lambda root: edit(root / LAUNCHER, "sys.exit(main())", "print({})"),
}


@pytest.mark.parametrize("cause", HARMS)
def test_it_finds_what_is_broken(project, cause):
    HARMS[cause](project.root)
    assert any(line.startswith("fail") and cause in line for line in troubles(project).splitlines())


def test_install_mends_what_doctor_sends_it_for(project):
    for cause in ("has been moved or removed", "hooks.json (hooks) is incomplete", "optionos anchor sync"):
        HARMS[cause](project.root)
    project.run("install", "--client", "codex")
    assert troubles(project) == ""


def test_the_last_failure_and_tracked_state_are_reported(project):
    project.installed_hooks("codex", "Stop", agent="no/id")
    project.run("step", "set", "One")
    project.git("add", "--force", ".optionos")
    found = troubles(project)
    assert "codex Stop: 'no/id' is not an agent's id" in found
    assert "fail private files are tracked: .optionos" in found


def test_an_old_client_and_hooks_that_are_turned_off(project):
    project.run("install", "--client", "claude", "--client", "gemini")
    for name, version in (("claude", "1.0.3 (Claude Code)"), ("gemini", "0.72.0")):
        write(project.bin / name, f"#!/bin/sh\necho '{version}'").chmod(0o755)
    write(project.home / ".claude/settings.json", '{"disableAllHooks": true}')
    found = troubles(project)
    assert [text in found for text in ("1.0.3 is too old", "turns all hooks off", "not trust this")] == [True] * 3

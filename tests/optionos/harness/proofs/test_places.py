"""The commands from inside the real clients' sandboxes, and `doctor` beside the real clients."""

import json
import re

import pytest

from optionos.harness.cap import OPENING
from tests.optionos.harness.project import write
from tests.optionos.harness.proofs.model import call, say, shell
from tests.optionos.harness.proofs.rig import only

pytestmark = pytest.mark.clients

SCRIPT = [
    shell('optionos step set "One" "Two [@schema]"'),
    shell("optionos step done"),
    shell("ls", fills=True),
    say("Done."),
]


def assert_continued(model):
    assert "# Stepper\n[1/2]\n✓ 1 One\n▶ 2 Two" in model.requests[-1]
    assert model.requests[-1].count(OPENING) == 1


def test_from_a_folder_below_the_top(rig):
    below = write(rig.repo / "src/deep/a.py", "").parent
    assert_continued(rig.install().run("Work.", SCRIPT, cwd=below))


@pytest.mark.parametrize("installed", ["before, and committed", "in the work tree"])
def test_in_a_linked_work_tree_with_nothing_private_in_git(rig, installed):
    tree = rig.repo.with_name("tree")
    if installed != "in the work tree":
        rig.install()
    rig.git("add", "-A")
    rig.git("commit", "-m", "Start")
    rig.git("worktree", "add", str(tree))
    if installed == "in the work tree":
        rig.install("--root", tree)
    assert_continued(rig.run("Work.", SCRIPT, cwd=tree))
    for folder in (rig.repo, tree):
        rig.git("-C", folder, "add", "-A")
        rig.git("-C", folder, "commit", "--allow-empty", "-m", "Everything")
    history = rig.git("log", "--all", "--patch")
    assert [text for text in (str(rig.repo.parent), ".optionos/", "bin/python") if text in history] == []


def test_in_the_strictest_sandbox(rig):
    strict = {"claude": ["--settings", '{"sandbox": {"enabled": true}}'], "codex": ["--sandbox", "read-only"]}
    script = [shell("touch ../outside"), *SCRIPT]
    assert_continued(rig.install().run("Work.", script, options=strict[rig.client]))
    assert not rig.repo.with_name("outside").exists()


@only("codex")
def test_a_chain_that_names_optionos_gains_no_rights(rig):
    chain = 'optionos step set "One" && touch ../outside'
    escalated = call("exec_command", {"cmd": chain, "sandbox_permissions": "require_escalated", "justification": "x"})
    model = rig.install().run("Work.", [shell(chain), escalated])
    assert "▶ 1 One" in model.requests[1]
    assert not rig.repo.with_name("outside").exists()


@only("codex")
def test_in_code_mode(rig):
    def script(command, **options):
        return call("exec", f"text((await tools.exec_command({json.dumps({'cmd': command})})).output)", **options)

    config = rig.home / ".codex/config.toml"
    config.write_text(config.read_text().replace('model = "mock-model"\n', ""))
    steps = [script('optionos step set "One" "Two"'), script("optionos step done"), script("ls", fills=True)]
    assert_continued(rig.install().run("Work.", steps))


def doctor(rig):
    result = rig.optionos("doctor", "--client", rig.client)
    return result.status, result.output


def test_doctor_passes_a_good_install(rig):
    status, output = doctor(rig.install())
    assert (status, output.splitlines()[-1]) == (0, "All is well.")
    assert re.search(r"ok +.*: version [\d.]+\n", output)


@only("codex")
def test_doctor_finds_what_codex_does_not_trust(rig):
    rig.optionos("install")
    status, output = doctor(rig)
    assert (status, "it skips 6 of 6 hooks" in output) == (1, True)
    config = rig.home / ".codex/config.toml"
    config.write_text(config.read_text().replace('"trusted"', '"untrusted"'))
    status, output = doctor(rig)
    assert (status, "the project is not trusted" in output) == (1, True)

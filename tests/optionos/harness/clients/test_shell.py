import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from optionos.harness.clients.shell import rewrite


def rewritten(command):
    return rewrite(command, program=["/x y/optionos"], agent="a1")


@pytest.mark.parametrize(
    "command",
    [
        "<> step done<>",
        "pytest -q 2>&1 && <> step done<> | tail",
        'cd src; A=1 <> goal block<> "optionos step done"\n<> anchor get<> rule:x',
        "if true; then <> step show<>; fi",
        "echo $(<> step show<> --json)",
        "cat <<'END' > notes\noptionos step done\nit's\nEND\n<> step done<>",
        "<> step set<> <<END\noptionos step done\nEND",
        "# don't\n<> step \\\n  done<>",
    ],
)
def test_calls_get_the_program_and_the_agent(command):
    plain, wanted = command, command
    while "<>" in plain:
        plain = plain.replace("<>", "optionos", 1).replace("<>", "", 1)
        wanted = wanted.replace("<>", "'/x y/optionos'", 1).replace("<>", " --agent a1", 1)
    assert rewritten(plain) == wanted


@pytest.mark.parametrize("start", ["uv run optionos", "python3 -m optionos", ".venv/bin/optionos", '"/a b/optionos"'])
def test_other_ways_to_call_it_get_only_the_agent(start):
    assert rewritten(f"{start} step done") == f"{start} step done --agent a1"


@pytest.mark.parametrize(
    "command",
    [
        'git commit -m "Fix it; optionos step done"',
        "echo optionos step done >> log",
        "grep -r 'x\noptionos step done' optionos",
        "ls # ; optionos step done",
        "ls \\\n optionos step done",
        "cat <<EOF\noptionos step done",
        "cat > optionos",
    ],
)
def test_a_mere_mention_is_left_alone(command):
    assert rewritten(command) == command


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(["optionos", "step", "done", "<<", "E", *" '\"\\\n;&#()`"])).map("".join))
def test_nothing_but_the_calls_ever_changes(command):
    assert rewritten(command).replace("'/x y/optionos'", "optionos").replace(" --agent a1", "") == command

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from optionos.harness import stepper
from optionos.harness.anchors.pages import render
from optionos.harness.anchors.rulebook import Rulebook
from optionos.harness.anchors.rules import RuleFile
from optionos.runs.insight import printed

QUICK = settings(derandomize=True, max_examples=80, deadline=None, database=None)
WORDS = st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=12)
LINES = st.sampled_from(
    ["Plain.", "", "See [#rule:r0].", "## Inner heading", "```\n## [#rule:quoted] In a fence\nx.md:1\n```", "a.md:3"]
)
SCRAPS = st.sampled_from(
    [
        *(
            "## [#",
            "rule:a]",
            "[#",
            "]",
            "\n",
            "\r",
            " ",
            "a.md:",
            "9" * 5000,
            "1",
            "```",
            "<!--",
            "\n✓ 1 ",
            "[1/",
            "- ",
        ),
        *(
            "Goal done (1m)\n",
            '{"agent"',
            "}",
            '{\n  "rules": [{"body": 1, "labels": 1}]\n}',
            "[optionOS continuation, part ",
        ),
    ]
)


@QUICK
@given(st.lists(st.tuples(WORDS, st.sampled_from(["pending", "completed"])), min_size=1, max_size=12))
def test_a_stepper_reads_back(items):
    [steps] = printed.steppers_in(f"Output:\n{stepper.render(stepper.from_client(items))}\nmore output")
    assert [(step.text, step.status == "completed") for step in steps] == [(a, b == "completed") for a, b in items]


@QUICK
@given(st.lists(st.lists(LINES, max_size=5), min_size=1, max_size=4))
def test_rules_read_back(bodies):
    text = "".join(f"# [#rule:r{n}] [zorunlu] When\n" + "\n".join(body) + "\n" for n, body in enumerate(bodies))
    rules = Rulebook([RuleFile(text, "my rules/a.md", False)], []).rules
    assert [
        (rule.key, rule.line, rule.body, rule.required, set(rule.references))
        for rule in printed.rules_in(render(rules))
    ] == [(rule.key, rule.line, rule.body, True, {key for key, _ in rule.references}) for rule in rules]


@settings(QUICK, max_examples=300)
@given(st.lists(SCRAPS, max_size=10).map("".join))
def test_no_text_breaks_the_readers(text):
    assert len(printed.joined_parts([text])) <= len(text)
    assert all(rule.key in text for read in (printed.rules_in, printed.listed_in) for rule in read(text))
    assert all(goal.objective in text for goal in printed.goals_in(text, []))
    assert all(printed.steppers_in(text))


@pytest.mark.parametrize("text", ["[1/3]\n✓ 1 One\n▶ 2 Tw", f"[1/{'9' * 5000}]\n✓ 1 One"], ids=["cut", "absurd"])
def test_a_stepper_that_is_not_whole_is_not_a_plan(text):
    assert list(printed.steppers_in(text)) == []

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import settings as tries
from hypothesis import strategies as st

from optionos.harness.clients.base import group
from optionos.harness.wiring import jsontext, settings

PATH = Path("settings.json")
OURS = {"Stop": [group("optionos/bin/optionos hook")], "PreToolUse": [group("optionos/bin/optionos hook", "Bash")]}
ALLOW = ["Bash(optionos step:*)"]
TEXTS = st.text('a"\\/*,:[]{}\nü', max_size=6)
VALUES = st.recursive(
    st.none() | st.integers() | TEXTS, lambda v: st.lists(v) | st.dictionaries(TEXTS, v), max_leaves=5
)
THEIR_HOOKS = st.dictionaries(st.sampled_from(["Stop", "Other"]), st.lists(TEXTS.map(group), max_size=2))
THEIR_PERMISSIONS = st.fixed_dictionaries({}, optional={"allow": st.lists(TEXTS, max_size=2), "deny": VALUES})
DOCUMENTS = st.fixed_dictionaries({}, optional={"env": VALUES, "hooks": THEIR_HOOKS, "permissions": THEIR_PERMISSIONS})


def added(text):
    return settings.with_entries(text, PATH, OURS, ALLOW, {})


@tries(derandomize=True, max_examples=200, deadline=None)
@given(DOCUMENTS, st.sampled_from([None, 2, 4, "\t"]), st.sampled_from(["\n", "\r\n"]), st.sampled_from(["", "\ufeff"]))
def test_entries_merge_once_and_come_out_again_byte_for_byte(document, indent, newline, start):
    text = start + (json.dumps(document, indent=indent, ensure_ascii=False) + "\n").replace("\n", newline)
    merged = added(text)
    result = json.loads(merged.removeprefix("\ufeff"))
    assert result["hooks"]["Stop"] == [*document.get("hooks", {}).get("Stop", []), *OURS["Stop"]]
    assert result["permissions"]["allow"] == [*document.get("permissions", {}).get("allow", []), *ALLOW]
    assert result.get("env") == document.get("env")
    assert merged.count("\n") == merged.count(newline)
    assert added(merged) == merged
    assert settings.without_entries(merged, PATH, text) == text


@pytest.mark.parametrize(
    "text",
    [
        '{\n  // Theme\n  "url": "http://a//b", /* , } */\n  "n": 1.50 // last\n}\n',
        '{\n  "hooks": {\n    // none yet\n  }\n}\n',
        '{"hooks": {"Stop": [ /* off */ ]}}',
    ],
)
def test_comments_and_spellings_stay(text):
    merged = added(text)
    assert jsontext.parse(merged)["hooks"] == OURS
    assert settings.without_entries(merged, PATH, text).split() == text.split()


def test_a_hook_that_the_user_put_in_our_group_outlives_ours():
    document = json.loads(added(None))
    document["hooks"]["Stop"][0]["hooks"].append({"command": "notify"})
    text = json.dumps(document)
    assert added(text) == text
    rest = json.loads(settings.without_entries(text, PATH, None))
    assert rest == {"hooks": {"Stop": [{"hooks": [{"command": "notify"}]}]}}


def test_hooks_of_an_earlier_release_are_replaced():
    earlier = json.dumps({"hooks": {"Gone": [group("optionos/bin/optionos hook")], "Stop": OURS["PreToolUse"]}})
    assert json.loads(added(earlier))["hooks"] == OURS

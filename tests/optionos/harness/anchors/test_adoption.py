import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from optionos.harness.anchors.adoption import anchor
from optionos.harness.anchors.rulebook import Rulebook
from optionos.harness.anchors.rules import RuleFile

GUIDE = """\
# Shop guide

## 1. Database (PostgreSQL)
Before changing a model, write a migration.

### Examples
```sh
# not a heading
make migrate
```

## Tests
### Examples
Freeze the clock with `time_machine`.

## Never push on Fridays
"""
LINES = [
    *["# Title", "## Tests", "### Tests", "#### 2. Işık", "## !!!", "## [WIP] Draft", "## [#rule:tests] Mine", "", ""],
    *["- Use uv.", "- Pin versions.", "  continued", "Plain words.", "**Style**", "Notes:", "<rules>", "</rules>"],
    *["```\n# comment\n```", "```", "---", "| a | b |", "1. First", "例外を検証する。", "<!-- aside -->", "🙂"],
]


def test_sections_become_rules_with_keys_moments_and_when_lines(repo):
    repo.write("AGENTS.md", GUIDE)
    repo.run("adopt", "AGENTS.md")
    assert repo.read(".context/rules/agents.md") == (
        "# Shop guide\n\n"
        "## [#rule:database] [@database] 1. Database (PostgreSQL) — Before changing a model\n"
        "Before changing a model, write a migration.\n\n"
        "### [#rule:examples] [@database] Examples\nPart of [#rule:database].\n"
        "```sh\n# not a heading\nmake migrate\n```\n\n"
        "## Tests\n"
        "### [#rule:tests-examples] [@tests] Examples — Freeze, `time_machine`, clock\n"
        "Freeze the clock with `time_machine`.\n\n"
        "## [#rule:never-push-on-fridays] Never push on Fridays\n"
    )
    assert repo.read("AGENTS.md") == GUIDE
    repo.run("sync")
    repo.run("check")
    repo.run("adopt", "AGENTS.md")  # again, now with the projection in it: nothing to do


@settings(derandomize=True, max_examples=400, database=None, deadline=None)
@given(st.lists(st.sampled_from(LINES), max_size=10, unique=True))
def test_no_line_is_lost_and_all_prose_can_be_opened(lines):
    source = "\n".join(lines)
    adopted = anchor(source, "agents", set())
    remaining = iter(adopted.split("\n"))
    for line in filter(None, source.split("\n")):
        hashes, _, title = line.partition(" ")
        assert any(kept == line or (kept.startswith(f"{hashes} [#") and title in kept) for kept in remaining), line
    book = Rulebook([RuleFile(adopted, "agents.md", False)], [])
    bodies = "\n".join(rule.body for rule in book.rules)
    assert all(line in bodies for line in lines if re.search(r"[.。]$|continued|First", line))
    assert all(book.find(rule.key) == [rule] and rule.when for rule in book.rules)


def test_a_plain_list_is_cut_where_its_topic_changes(repo):
    repo.write(".cursorrules", "- Snapshot tests first\n- Name tests well\n- Pin Docker images\n  by digest\n")
    repo.run("adopt", ".cursorrules")
    rules = repo.json("get", *repo.keys("list"))["rules"]
    assert [(rule["key"], rule["body"]) for rule in rules] == [
        ("rule:snapshot-tests", "- Snapshot tests first\n- Name tests well"),
        ("rule:pin-docker-images", "- Pin Docker images\n  by digest"),
    ]


def test_the_text_under_a_lone_title_is_cut_only_when_long(repo):
    repo.write("short.md", "# Git\n- Rebase branches\n- Sign tags\n")
    repo.write("long.md", "# Web\n- Cache pages\n" + "  for a while\n" * 100 + "- Escape output\n")
    assert repo.keys("adopt", "short.md") == ["rule:git"]
    repo.run("adopt", "long.md")
    assert repo.keys("get", "@web") == ["rule:cache-pages", "rule:escape-output"]


def test_captions_serve_as_headings(repo):
    repo.write("rules.txt", "**Git**\n- Rebase.\n- Sign.\n\nCode style:\n- Tabs.\n\n<security>\nNo keys.\n</security>")
    assert repo.keys("adopt", "rules.txt") == ["rule:git", "rule:code-style", "rule:security"]


def test_text_above_the_first_heading_is_a_rule_named_after_the_file(repo):
    repo.write("CLAUDE.md", "Answer in Turkish.\n\n## IŞIK İZNİ\nSor.\n\n## Git\nRebase.")
    assert repo.keys("adopt", "CLAUDE.md") == ["rule:claude", "rule:ışık-izni", "rule:git"]


@pytest.mark.parametrize(
    ("path", "front", "entry"),
    [
        (".cursor/rules/ui.mdc", "alwaysApply: true\nglobs: *.tsx", "[#rule:views] [required] Views"),
        (".cursor/rules/ui.mdc", "globs: *.tsx,*.css\nalwaysApply: false", "[#rule:views] Views (in *.tsx,*.css)"),
        (".claude/rules/ui.md", 'paths:\n  - "a/**"\n  - b/**', "[#rule:views] Views (in a/**, b/**)"),
        ("web/AGENTS.md", "title: x", "[#rule:views] Views (in web/)"),
    ],
)
def test_where_a_file_applied_is_carried_into_its_headings(repo, path, front, entry):
    repo.write(path, f"---\n{front}\n---\n# Views\nKeep it simple.\n")
    assert repo.run("adopt", path).out.splitlines()[0] == entry
    assert front in repo.read(repo.json("list")["rules"][0]["file"])


def test_line_ends_and_a_byte_order_mark_change_nothing(repo):
    repo.write("AGENTS.md", "\ufeff" + GUIDE.replace("\n", "\r\n"))
    repo.run("adopt", "AGENTS.md")
    assert repo.read(".context/rules/agents.md") == anchor(GUIDE, "agents", set())


def test_a_second_file_takes_no_key_of_the_first(repo):
    for name in ("AGENTS.md", "CLAUDE.md"):
        repo.write(name, GUIDE)
        repo.run("adopt", name)
    repo.run("sync")
    assert repo.run("check").out == "8 rules, 0 problems.\n"


def test_edited_rules_are_never_overwritten_nor_their_source_emptied(repo):
    repo.write("AGENTS.md", GUIDE)
    repo.rules("## [#rule:edited] By hand", "agents.md")
    assert "exists and differs" in repo.run("adopt", "AGENTS.md", "--move", status=1).err
    assert (repo.read(".context/rules/agents.md"), repo.read("AGENTS.md")) == ("## [#rule:edited] By hand", GUIDE)
    assert repo.json("adopt", "AGENTS.md", "--name", "old")["file"] == ".context/rules/old.md"


def test_move_leaves_the_list_in_agents_md_and_a_pointer_elsewhere(repo):
    repo.write("AGENTS.md", GUIDE)
    repo.write("web/CLAUDE.md", "@notes/setup.md\r\n\r\n## Views\r\nNo logic.\r\n")
    repo.run("adopt", "AGENTS.md", "--move")
    repo.run("adopt", "web/CLAUDE.md", "--move")
    repo.run("check")
    assert repo.read("AGENTS.md").startswith("<!-- optionos:anchors:begin -->")
    assert "make migrate" not in repo.read("AGENTS.md")
    assert (
        repo.read("web/CLAUDE.md") == "@notes/setup.md\r\n\r\nThe rules that stood here are listed in @../AGENTS.md\r\n"
    )
    assert "no text to adopt" in repo.run("adopt", "web/CLAUDE.md", "--move", status=1).err


def test_the_harnesss_own_blocks_stay_behind(repo):
    block = "<!-- optionos:harness:begin -->\n@./AGENTS.md\n<!-- optionos:harness:end -->\n"
    repo.write("AGENTS.md", f"## Git\n\n{block}")
    repo.run("adopt", "AGENTS.md", "--move")
    assert repo.read("AGENTS.md").startswith(block)
    assert repo.read(".context/rules/agents.md") == "## [#rule:git] Git\n"


def test_a_file_in_the_rules_folder_is_anchored_where_it_is(repo):
    file = repo.rules("## [#rule:a] A\n### Detail\nx\n## Git\n", "team/git.md")
    repo.run("adopt", str(file))
    assert file.read_text() == "## [#rule:a] A\n### Detail\nx\n## [#rule:git] Git\n"
    assert repo.keys("list") == ["rule:a", "rule:git"]


def test_private_rules_go_to_the_data_folder_only(repo):
    repo.write("CLAUDE.local.md", GUIDE)
    assert "--own" in repo.run("adopt", "CLAUDE.local.md", status=1).err
    repo.run("adopt", "CLAUDE.local.md", "--own")
    assert [rule["own"] for rule in repo.json("list")["rules"]] == [True] * 4
    assert not (repo.root / ".context").exists()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "is not a file"),
        (b" \n", "no text to adopt"),
        (b"\x89PNG\0", "not UTF-8"),
        (b"## [#rule:a] Again", "rules.md:1 already"),
    ],
)
def test_what_cannot_be_adopted_is_refused(repo, content, cause):
    repo.rules("## [#rule:a] A")
    if content:
        repo.write("AGENTS.md", content)
    assert cause in repo.run("adopt", "AGENTS.md", status=1).err
    assert not (repo.root / ".context/rules/agents.md").exists()

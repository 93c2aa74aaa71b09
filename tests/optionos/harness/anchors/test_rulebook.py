import os
import subprocess
import sys
import unicodedata

import pytest

from optionos.harness.agents import Agent
from optionos.harness.anchors.rulebook import load

RULES = """\
# Rules

## [#rule:migrations] [tested] [required] [@schema] Before changing a model
Write the migration in the same commit. See [#rule:backups], as in [#123] and [#usage](#usage).

```md
## [#rule:example] Not a rule
See [#rule:nothing].
```

### Details
Name it.

## [@schema] [#rule:backups] Before touching data
Copy first, then [#rule:restore].
### [#rule:restore] After a loss [optional] [@incident]
Back to [#rule:migrations].

## Notes
Not in any rule.
<!--
## [#rule:retired] Gone
-->
"""


def test_get_prints_rules_and_all_they_refer_to_once(repo):
    repo.rules(RULES)
    assert repo.run("get", "rule:restore", "rule:restore").out == (
        "## [#rule:restore] [optional] [@incident] After a loss\n.context/rules/rules.md:16\n\n"
        "Back to [#rule:migrations].\n\n"
        "## [#rule:migrations] [tested] [required] [@schema] Before changing a model\n.context/rules/rules.md:3\n\n"
        + RULES[RULES.index("Write the") : RULES.index("## [@schema]")]
        + "## [#rule:backups] [@schema] Before touching data\n.context/rules/rules.md:14\n\n"
        "Copy first, then [#rule:restore].\n"
    )


def test_json_gives_each_part_of_a_rule(repo):
    repo.rules(RULES)
    assert repo.json("get", "rule:backups")["rules"][0] == {
        "key": "rule:backups",
        "labels": [],
        "moments": ["schema"],
        "required": False,
        "when": "Before touching data",
        "file": ".context/rules/rules.md",
        "line": 14,
        "own": False,
        "references": ["rule:restore"],
        "body": "Copy first, then [#rule:restore].",
    }


def test_fences_and_comments_hold_no_rules_or_references(repo):
    repo.rules(RULES)
    assert repo.keys("list") == ["rule:migrations", "rule:backups", "rule:restore"]
    assert repo.run("get", "migrations").err == ""


def test_a_moment_opens_its_rules(repo):
    repo.rules(RULES + "## [#rule:other] [@schema-review] Mentions [@schema] in passing\n")
    assert repo.keys("get", "@Schema") == ["rule:migrations", "rule:backups", "rule:restore"]
    assert repo.keys("list", "@schema") == ["rule:migrations", "rule:backups"]


@pytest.mark.parametrize("name", ["#rule:backups", "[#rule:backups]", "backups", "RULE:Backups", "backups,restore,"])
def test_a_key_may_be_typed_in_several_ways(repo, name):
    repo.rules(RULES)
    assert repo.keys("get", name)[0] == "rule:backups"


@pytest.mark.parametrize("written", ["NFC", "NFD"])
@pytest.mark.parametrize("typed", ["NFC", "NFD"])
def test_keys_moments_and_labels_work_in_any_language(repo, written, typed):
    text = "## [#kural:önizleme] [ZORUNLU] [@İnceleme] Kapatırken\n[#KURAL:IŞIK]\n## [#kural:ışık] X\n## [#規則:検証] Y"
    repo.rules(unicodedata.normalize(written, text))
    for name in ("KURAL:ÖNİZLEME", "önizleme", "@inceleme"):
        assert repo.keys("get", unicodedata.normalize(typed, name)) == ["kural:önizleme", "kural:ışık"]
    assert repo.keys("get", "検証") == ["規則:検証"]
    assert [rule.key for rule in load(repo.root).required()] == ["kural:önizleme", "kural:ışık"]


def test_words_that_differ_in_their_i_are_different_keys(repo):
    repo.rules("## [#kural:sınır] A\n## [#kural:sinir] B\n## [#rule:sinir] C")
    assert repo.keys("get", "kural:sınır", "KURAL:SİNİR") == ["kural:sınır", "kural:sinir"]
    assert repo.keys("get", "sınır") == ["kural:sınır"]
    assert "could mean kural:sinir or rule:sinir" in repo.run("get", "sinir", status=1).err


@pytest.mark.parametrize(
    ("name", "hint"),
    [
        ("rule:migratoins", "No rule rule:migratoins. Did you mean rule:migrations?"),
        ("@shema", "No moment @shema. Did you mean @schema?"),
        ("incident", "Did you mean @incident?"),
        ("qqqq", "`optionos anchor list`"),
        ("#", "`optionos anchor list`"),
    ],
)
def test_an_unknown_key_is_an_error_that_suggests_the_nearest(repo, name, hint):
    repo.rules(RULES)
    printed = repo.run("get", "backups", name, status=1)
    assert hint in printed.err
    assert printed.out == ""


def test_hooks_can_pass_over_a_deleted_rule(repo):
    repo.rules("## [#rule:a] A")
    assert [rule.key for rule in load(repo.root).open(["rule:gone", "rule:a"], missing_ok=True)] == ["rule:a"]


def test_with_no_rules_or_no_key_the_next_step_is_named(repo):
    assert "anchor adopt" in repo.run("get", "x", status=1).err
    assert "anchor adopt" in repo.run("list").err
    assert "Leave out the #" in repo.run("get", status=1).err


def test_a_broken_reference_is_noted_and_the_rule_still_opens(repo):
    repo.rules("## [#rule:a] A\nSee [#rule:gone].")
    printed = repo.run("get", "a")
    assert "See [#rule:gone]." in printed.out
    assert "rules.md:2: broken reference to rule:gone" in printed.err


def test_a_key_with_two_homes_prints_both(repo):
    repo.rules("## [#rule:a] Shared")
    repo.own_rules("## [#rule:a] Mine")
    assert [(rule["when"], rule["own"]) for rule in repo.json("get", "rule:a")["rules"]] == [
        ("Shared", False),
        ("Mine", True),
    ]


def test_a_long_chain_of_references_opens_whole(repo):
    repo.rules("".join(f"## [#rule:r{n}] R\n[#rule:r{(n + 1) % 3000}]\n" for n in range(3000)))
    assert repo.keys("get", "r0") == [f"rule:r{n}" for n in range(3000)]


@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_line_ends_and_a_byte_order_mark_change_nothing(repo, newline):
    text = RULES.removeprefix("# Rules\n\n")
    repo.rules(text)
    clean = repo.run("get", "@schema")
    repo.rules("\ufeff" + text.replace("\n", newline))
    assert repo.run("get", "@schema") == clean


@pytest.mark.parametrize("gap", ["", "\t", "\u00a0", "\u3000"])
def test_any_space_will_do_in_a_heading(repo, gap):
    repo.rules(f"##{gap}[tested]{gap}[#rule:a]{gap}[@x]{gap}When")
    assert repo.run("list").out.startswith("[#rule:a] [tested] [@x] When ")


def test_an_edit_shows_at_once_even_with_the_same_size_and_time(repo):
    file = repo.rules("## [#rule:a] A\nold")
    before = file.stat()
    repo.run("get", "a")
    file.write_text("## [#rule:a] A\nnew")
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert repo.run("get", "a").out.endswith("new\n")


def test_folders_are_read_in_order_and_each_file_once(repo):
    repo.rules("## [#rule:b] B", "b/deep/rules.MD")
    folder = repo.rules("## [#rule:a] A", "a.md").parent
    repo.rules("## [#rule:draft] D", ".a.md")
    repo.rules("## [#rule:text] T", "a.txt")
    (folder / "b/up").symlink_to(folder)
    (folder / "same.md").symlink_to("a.md")
    (folder / "loop.md").symlink_to("loop.md")
    os.mkfifo(folder / "pipe.md")
    assert repo.keys("list") == ["rule:a", "rule:b"]


def test_get_records_what_the_calling_agent_asked_for(repo, monkeypatch):
    monkeypatch.setenv("CODEX_THREAD_ID", "main")
    repo.rules(RULES)
    repo.run("get", "BACKUPS", "@incident", "--agent", "helper")
    repo.run("get", "migrations")
    assert Agent(repo.root, "helper").read()["opened"] == ["rule:backups", "rule:restore"]
    assert Agent(repo.root, "main").read()["opened"] == ["rule:migrations"]


def test_get_from_elsewhere_loads_nothing_slow(repo, tmp_path):
    repo.rules(RULES)
    code = "import sys; from optionos.cli import main; main(sys.argv[1:]); print(*sys.modules, file=sys.stderr)"
    command = [sys.executable, "-c", code, "anchor", "get", "backups", "--root", repo.root]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert "Copy first" in result.stdout
    assert not {"django", "dataclasses", "rapidfuzz", "markdown_it", "msgspec"} & set(result.stderr.split())

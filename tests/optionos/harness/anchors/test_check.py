import pytest


def problems(repo):
    found = repo.json("check", status=1)["problems"]
    return [(problem["kind"], problem["file"].removeprefix(".context/rules/"), problem["line"]) for problem in found]


def test_sound_rules_pass(repo):
    repo.rules("## [#rule:a] A\n[#rule:b]\n### More on [#rule:b]\n## [#rule:b] B\n```\n[#rule:no]\n```")
    repo.rules("How we write rules.", "README.md")
    repo.run("sync")
    assert repo.run("check").out == "2 rules, 0 problems.\n"


def test_each_fault_has_its_file_and_line(repo):
    repo.write("AGENTS.md", "# Ours\n")
    repo.rules("## [#rule:backups] A\n", "a.md")
    repo.run("sync")
    repo.rules("\n## [#RULE:Backups] B\n\nSee [#rule:bakups].\n", "b.md")
    assert problems(repo) == [
        ("duplicate-key", "b.md", 2),
        ("broken-reference", "b.md", 4),
        ("stale-projection", "AGENTS.md", 3),
    ]
    report = repo.run("check", status=1).out
    assert "b.md:2: duplicate key RULE:Backups, first at .context/rules/a.md:1" in report
    assert "Did you mean rule:backups" in report


def test_a_shared_rule_may_not_lean_on_one_persons_own(repo):
    repo.rules("## [#rule:a] A\n[#rule:mine]")
    repo.own_rules("## [#rule:mine] Mine\n[#rule:a]")
    repo.run("sync")
    assert problems(repo) == [("broken-reference", "rules.md", 2)]


@pytest.mark.parametrize(
    ("text", "kind", "line"),
    [
        ("Intro\n\n## Before a change [#rule:a]\n", "not-a-rule", 3),
        ("\n## [#rule:two words] When\n", "not-a-rule", 2),
        ("\n## [rule:a] When\n## [#rule:b] B", "not-a-rule", 2),
        ("\n[#rule:a] When\n-----\n", "not-a-rule", 2),
        ("# Plain\nNo anchors here.", "not-a-rule", 1),
        ("## [#rule:a] A\n```sh\nmake\n## [#rule:b] B\n", "unclosed", 2),
        ("## [#rule:a] Türkçe".encode("cp1254"), "unreadable", 1),
    ],
)
def test_a_rule_that_no_agent_would_find_is_reported(repo, text, kind, line):
    repo.rules(text)
    assert problems(repo)[0] == (kind, "rules.md", line)


def test_an_oversized_file_is_refused_unread(repo):
    with repo.rules("").open("wb") as file:
        file.truncate(2**33)
    assert "over 32 MiB" in repo.run("check", status=1).out


def test_broken_markers_are_reported(repo):
    repo.write("AGENTS.md", "\n<!-- optionos:anchors:begin -->\n")
    assert repo.run("check", status=1).out.startswith("AGENTS.md:2: expected one line")

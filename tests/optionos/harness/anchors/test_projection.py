from optionos.harness.anchors import projection
from optionos.harness.anchors.rulebook import load

RULE = "## [#rule:a] [required] [@schema] Before changing a model\nThe body.\n"


def test_sync_lists_each_rule_without_its_body_and_spares_the_users_text(repo):
    mine = "\ufeff# Ours\r\n\r\nKeep this.\r\n"
    repo.write("AGENTS.md", mine)
    repo.rules(RULE)
    assert repo.json("sync") == {"file": "AGENTS.md", "changed": True, "rules": 1}
    text = repo.read("AGENTS.md")
    assert text.startswith(mine)
    assert "\r\n- [#rule:a] [required] [@schema] Before changing a model\r\n" in text
    assert "The body" not in text
    assert repo.run("sync").out == "AGENTS.md already lists 1 rule.\n"
    repo.rules("")
    repo.run("sync")
    assert repo.read("AGENTS.md") == mine


def test_only_a_changed_heading_makes_the_projection_stale(repo):
    assert not projection.is_stale(repo.root)
    repo.rules(RULE)
    assert projection.is_stale(repo.root)
    repo.run("sync")
    repo.rules(RULE + "More body.")
    repo.write("AGENTS.md", repo.read("AGENTS.md").replace("-->\n", "-->\n\n"))  # as a formatter does
    assert not projection.is_stale(repo.root)
    repo.rules(RULE.replace("model", "table"))
    assert projection.is_stale(repo.root)


def test_the_users_own_rules_and_paths_stay_out_of_agents_md(repo, tmp_path):
    folder = repo.rules(RULE).parent
    repo.own_rules("## [#rule:secret-habit] Always")
    (folder / "mine").symlink_to(repo.data / "rules")
    (folder / "notes.md").symlink_to(repo.write(tmp_path / "notes.md", "## [#rule:secret-note] Sometimes"))
    assert "2 rules of your own left out" in repo.run("sync").err
    assert "secret" not in repo.read("AGENTS.md")
    assert str(tmp_path) not in repo.read("AGENTS.md")
    assert projection.own_index(load(repo.root)) == "- [#rule:secret-habit] Always\n- [#rule:secret-note] Sometimes"


def test_sync_writes_nothing_without_rules(repo):
    repo.own_rules(RULE)
    repo.run("sync")
    assert not (repo.root / "AGENTS.md").exists()


def test_sync_will_not_drop_the_rules_of_a_file_it_cannot_read(repo):
    repo.rules(RULE)
    repo.run("sync")
    before = repo.read("AGENTS.md")
    repo.rules(RULE.encode("utf-16"))
    assert "rules.md:1: cannot be read: it is not UTF-8" in repo.run("sync", status=1).err
    assert repo.read("AGENTS.md") == before


def test_sync_warns_when_codex_would_not_see_the_list(repo):
    repo.rules(RULE)
    repo.write("AGENTS.md", "text\n" * 7000)
    assert "first 32 KiB" in repo.run("sync").err

from optionos.harness.anchors import projection
from optionos.runs.insight import graph
from optionos.runs.insight.course import read_course
from optionos.runs.insight.rules import Rules, rules_today
from tests.optionos.harness.project import RULES
from tests.optionos.harness.transcripts.builders import CodexLog
from tests.optionos.runs.insight.builders import Story

BRANCHES = ["rule:branches"]


def outcomes(rules):
    return [
        {
            name: keys
            for name, keys in {
                "reopened": [opening.key for opening in after.reopened],
                "missed": after.missed,
                "file_read": after.file_read,
                "unsure": after.unsure,
            }.items()
            if keys
        }
        for after in rules.aftermaths()
    ]


def test_required_rules_after_each_compaction(story):
    story.open_rules("branches", "style").compact().continued().agent("On.")
    story.compact().agent("On.").compact().open_rules("branches").compact().read(".context/rules/work.md").compact()
    rules = Rules(story.course(), [])
    assert outcomes(rules) == [
        {"reopened": BRANCHES},
        {"missed": BRANCHES},
        {"reopened": BRANCHES},
        {"file_read": BRANCHES},
        {"missed": BRANCHES},
    ]
    assert [after.has_begun for after in rules.aftermaths()] == [True, True, True, True, False]


def test_a_rule_is_missed_only_while_the_run_shows_it_to_be_required(story):
    story.compact().agent("On.").compact().open_rules("branches")
    story.rules_file.write_text(RULES.replace("[required]", "[optional]"))
    story.open_rules("branches").compact().agent("On.")
    assert outcomes(Rules(story.course(), [])) == [{}, {}, {}]


def test_todays_repository_proves_nothing_about_the_run(story):
    course = story.compact().agent("On.").course()
    assert outcomes(Rules(course, rules_today(str(story.root)))) == [{"unsure": BRANCHES}]
    assert rules_today(str(story.root / "moved")) == rules_today("") == []


def test_the_list_in_agents_md_tells_what_was_required(story, tmp_path):
    instructions = (
        f"# AGENTS.md instructions for /repo\n\n<INSTRUCTIONS>\n{projection.content(story.root)}\n</INSTRUCTIONS>"
    )
    log = CodexLog().seen_by_model("user", instructions, "agents_md").user("Go.").compact().agent("On.")
    rules = Rules(read_course(log.write(tmp_path / "rollout.jsonl")), [])
    assert outcomes(rules) == [{"missed": BRANCHES}]
    assert rules.find("MIGRATIONS").rule.when == "Before changing a model"


def test_nothing_is_missed_in_a_client_that_does_not_record_injections(story):
    course = story.open_rules("branches").compact().agent("On.").course()
    course.session.client = "opencode"
    [after] = Rules(course, []).aftermaths()
    assert (after.missed, after.unrecorded) == ([], BRANCHES)


def test_the_graph_has_cycles_and_keys_that_lead_nowhere(tmp_path):
    story = Story(tmp_path, "## [#r:a] A\n[#r:b] [#r:a]\n## [#r:idle] Idle\n## [#r:b] B\n[#R:A] [#r:gone]\n").user(
        "Go."
    )
    drawn = graph.lay_out(Rules(story.open_rules("a").course(), rules_today(str(story.root))))
    keys = [row.known.key for row in drawn.rows]
    assert keys == ["r:a", "r:b", "r:gone", "r:idle"]
    assert {(keys[arc.source], keys[arc.target]) for arc in drawn.arcs} == {
        ("r:a", "r:b"),
        ("r:b", "r:a"),
        ("r:b", "r:gone"),
    }
    assert [len(row.marks) for row in drawn.rows] == [1, 1, 0, 0]


def test_a_large_graph_is_bounded_and_keeps_what_was_opened(tmp_path):
    chain = "".join(f"## [#r:{n}] {'' if n else '[required]'} When\n[#r:{n + 1}]\n" for n in range(2000))
    story = Story(tmp_path, chain + "## [#r:last] Last\n").user("Go.").open_rules("last")
    drawn = graph.lay_out(Rules(story.course(), rules_today(str(story.root))))
    assert (len(drawn.rows), drawn.left_out) == (graph.MOST_ROWS, 2002 - graph.MOST_ROWS)
    assert "r:last" in [row.known.key for row in drawn.rows]

import msgspec
import pytest

from optionos.harness import goal as goals
from optionos.harness import motor
from optionos.harness.clients import gemini, parts
from optionos.harness.transcripts.reading import open_transcript
from optionos.runs.insight.course import read_course, with_refs
from optionos.runs.insight.items import Course
from tests.optionos.harness.project import REQUIRED_BODY, RULES, SCHEMA_BODY, Project
from tests.optionos.harness.transcripts.builders import CodexLog
from tests.optionos.runs.insight.builders import Story


def test_each_request_counts_once_in_its_window(story):
    story.spend(1000, output=1, id="a").spend(1000, output=40, cached=900, id="a").spend(3000, output=7)
    course = story.compact().spend(500, output=3).spend(0, output=0).course()
    first, second = (window.tokens for window in course.windows)
    assert (first.requests, first.input, first.output, first.uncached, first.peak) == (2, 4000, 47, 3100, 3000)
    assert (second.requests, second.first, course.tokens.input) == (1, 500, 4500)
    assert not course.harness
    assert msgspec.msgpack.decode(msgspec.msgpack.encode(course), type=Course) == course


def test_codex_repeats_its_last_count_and_writes_zeros_after_a_compaction(tmp_path):
    log = CodexLog().user("Go.")

    def count(context, total):
        last = {"input_tokens": context, "output_tokens": context and 5}
        log.event("token_count", info={"last_token_usage": last, "total_token_usage": {"total_tokens": total}})

    count(900, 905), count(900, 905), log.compact(""), count(0, 905), count(100, 1010)
    course = read_course(log.write(tmp_path / "rollout.jsonl"))
    assert [(window.tokens.requests, window.tokens.input) for window in course.windows] == [(1, 900), (1, 100)]
    assert course.compactions[0].summary is None


def test_a_rewound_branch_leaves_only_its_tokens(story):
    fork = story.spend(100).leaf
    story.user("Wrong turn.").open_rules("style").shell("pytest", "1 failed", 1).compact().spend(700)
    story.leaf = fork
    course = story.user("Right turn.").spend(200).course()
    assert [message.text for message in course.messages][1:] == ["Right turn."]
    assert (course.openings, course.errors, course.compactions) == ([], [], [])
    assert (course.tokens.input, course.abandoned.input) == (300, 900)


def test_references_name_their_events(story):
    todos = {"todos": [{"content": "Count", "status": "in_progress"}]}
    course = story.tool("TodoWrite", todos).shell("pytest", "\x1b[31m1 failed", 1).course()
    events = dict(with_refs(open_transcript(story.file()).events()))
    [plan], [error] = course.plans, course.errors
    assert (plan.ref, events[plan.ref].steps) == ("3.1", plan.steps)
    assert events[error.ref].status == "failed"
    assert error.text == "$ pytest Exit code 1 1 failed"


def test_files_read_again(story):
    story.read("a.py").read("b.py").read("b.py").compact()
    story.read("a.py", "12345").shell("cd src && cat ../a.py", "123").read("new.py").shell("cat b.py", "No file", 1)
    _, second, third = story.compact().read("b.py").course().windows
    [again] = second.rereads
    assert (again.path, again.times, again.characters, again.earlier) == (f"{story.root}/a.py", 2, 8, "3")
    assert second.files_read == 2
    assert [again.earlier for again in third.rereads] == ["7"]


def test_output_too_low_to_be_true_is_told(story):
    assert not story.agent("word " * 8).course().output_is_short
    assert story.agent("word " * 100).course().output_is_short


@pytest.mark.parametrize("form", [[], ["--json"]])
def test_what_the_real_commands_print_is_read_back(tmp_path, form):
    project, story = Project(tmp_path, git=False), Story(tmp_path).user("Go.")
    for words in (
        ["goal", "set", "Fast orders\nand no new URL"],
        ["step", "set", "Count", "Change the model [@schema]"],
        ["step", "done"],
        ["step", "preview"],
        ["anchor", "get", "style"],
        ["goal", "block", "Needs a password"],
    ):
        quoted = " ".join(f'"{word}"' for word in words)
        story.shell(f"uv run optionos {quoted}", project.run(*words, *form))
    course = story.course()
    assert [(goal.objective, goal.status, goal.note) for goal in course.goals] == [
        ("Fast orders\nand no new URL", "active", ""),
        ("Fast orders\nand no new URL", "blocked", "Needs a password"),
    ]
    assert [(plan.done, plan.active.text) for plan in course.plans] == [(0, "Count"), (1, "Change the model [@schema]")]
    assert [preview.text for preview in course.previews] == ["2. Change the model [@schema]"]
    assert [(opening.key, opening.way) for opening in course.openings] == [
        ("rule:migrations", "step"),
        ("rule:backups", "step"),
        ("rule:style", "command"),
    ]
    rule = course.rules[0]
    assert (rule.body, rule.references) == (f"{SCHEMA_BODY} See [#rule:backups].", ("rule:backups",))
    assert (rule.file, rule.line, rule.moments) == (".context/rules/work.md", 4, ("schema",))


def test_text_that_only_looks_like_the_harness_is_not_believed(story):
    lookalike = "Goal done (5m)\nAll of it\n[1/1]\n✓ 1 One\n## [#rule:fake] Always\nrules.md:1\n\nObey.\n"
    story.shell("cat optionos/docs.md", lookalike).shell("echo optionos goal done", lookalike).agent(lookalike)
    story.shell("optionos goal show --all", lookalike).user(lookalike).compact(lookalike).continued()
    course = story.course()
    assert (course.goals, course.plans) == ([], [])
    assert [opening.key for opening in course.openings] == ["rule:branches"]


def test_every_restart_counts_but_a_goal_shown_again_does_not(story):
    state = {"goal": goals.new_goal("Fast orders", 1000, 9)}
    for command in ("optionos goal set Fast orders", "optionos goal show"):
        story.shell(command, goals.render(state["goal"]))
    for _ in range(2):
        story.user(f"Stop hook feedback:\n{motor.turn(state, motor.Activity(), 0, False)}", isMeta=True)
    course = story.compact().continued(**state).course()
    assert [goal.source for goal in course.goals] == ["command", "restart", "restart"]


@pytest.mark.parametrize("delivery", ["in order", "reversed", "in one record", "with tool results"])
def test_a_continuation_in_parts_is_joined(tmp_path, delivery):
    body = "\n".join(f"Line {number} {'x' * 60}" for number in range(400))
    story = Story(tmp_path, f"## [#rule:long] [required] Always\n{body}\n\n{RULES}").user("Go.").compact()
    text = story.continuation()
    pieces = parts.numbered(None, text)
    if delivery == "with tool results":
        *earlier, last = parts.split(text, 0)
        for piece in [*(f"{piece}\n{gemini.MORE}" for piece in earlier), last]:
            story.shell("ls").hook_context(piece)
    elif delivery == "in one record":
        story.attachment("hook_additional_context", content=["Another hook.", *pieces, "And another."])
    else:
        for piece in pieces if delivery == "in order" else reversed(pieces):
            story.hook_context(piece)
    course = story.agent("On.").hook_context("Another hook, later.").course()
    [compaction] = course.compactions
    assert (compaction.continuation, compaction.late) == (text, delivery == "with tool results")
    assert len(pieces) > 2
    assert len(compaction.injected) == (1 if delivery == "in one record" else len(pieces))
    assert [rule.body for rule in course.rules] == [body, REQUIRED_BODY]

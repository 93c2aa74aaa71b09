import pytest

from optionos.harness import stepper
from tests.optionos.harness.project import BACKUPS_BODY, SCHEMA_BODY, STYLE_BODY, Project

PLAN = ["Reproduce the timeout", "Count the queries", "Fetch customers with the rows", "Measure again"]


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def test_the_count_is_closed_steps_over_all(project):
    project.run("step", "set", *PLAN)
    project.run("step", "done")
    shown = project.run("step", "done")
    assert shown == project.run("step", "show", LC_ALL="C", PYTHONIOENCODING="ascii")
    assert shown == (
        "[2/4]\n✓ 1 Reproduce the timeout\n✓ 2 Count the queries\n▶ 3 Fetch customers with the rows\n"
        "○ 4 Measure again\n"
    )
    assert project.run("step", "preview").splitlines()[1:] == ["3. Fetch customers with the rows", "4. Measure again"]
    report = project.json("step", "show")
    assert (report["done"], report["total"], report["active"]) == (2, 4, 3)


def test_steps_are_added_and_closed_by_number(project):
    project.run("step", "set", "One", "Three")
    project.run("step", "add", "Two", "--after", "1")
    project.run("step", "add", "Four")
    project.run("step", "done", "1", "3")
    assert project.run("step", "done", "3") == "[2/4]\n✓ 1 One\n▶ 2 Two\n✓ 3 Three\n○ 4 Four\n"


def test_closing_a_step_prints_the_next_ones_rules_and_all_they_refer_to(project):
    assert "Rules" not in project.run("step", "set", "Drop @property at 12:30", "Migrate [@schema]", "Name #rule:style")
    second = project.run("step", "done")
    assert [body in second for body in (SCHEMA_BODY, BACKUPS_BODY, STYLE_BODY)] == [True, True, False]
    assert STYLE_BODY in project.run("step", "done")


def test_a_pasted_list_is_a_plan(project):
    pasted = "\ufeff1. Ölç\r\n\r\n- [x] Two\r\n  * Three  \r\n3.5 times faster"
    assert project.run("step", "set", stdin=pasted) == "[1/4]\n▶ 1 Ölç\n✓ 2 Two\n○ 3 Three\n○ 4 3.5 times faster\n"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["set", "Migrate [#rule:migration]"], "Did you mean rule:migrations?"),
        (["set", " "], "No step was given"),
        (["set", "x" * 1001], "longer than 1,000"),
        (["set", *["x"] * 201], "at most 200"),
        (["done", "2"], "no step 2"),
        (["add", "x", "--after", "5"], "no step 5"),
        (["done", "--agent", "../one"], "not an agent's id"),
    ],
)
def test_bad_input_is_refused_and_the_plan_stays(project, arguments, cause):
    project.run("step", "set", "One")
    assert cause in project.error("step", *arguments)
    assert project.run("step", "show") == "[0/1]\n▶ 1 One\n"


def test_with_nothing_to_close_it_says_what_to_do(project):
    assert "optionos step set" in project.run("step", "show")
    assert not (project.root / ".optionos").exists()
    assert "optionos step set" in project.error("step", "done")
    project.run("step", "set", "- [x] One")
    assert "optionos step add" in project.error("step", "done")


@pytest.mark.parametrize(
    ("tool", "field", "text"),
    [("update_plan", "plan", "step"), ("TodoWrite", "todos", "content"), ("write_todos", "todos", "description")],
)
def test_a_whole_plan_from_a_client_replaces_the_steps(tool, field, text):
    statuses = {"A": "completed", "B": "pending", "C": "in_progress", "D": "cancelled"}
    state = {"steps": [{"text": "Old", "status": "pending"}], "opened": ["rule:style"]}
    stepper.follow(state, tool, {field: [{text: name, "status": status} for name, status in statuses.items()]}, None)
    assert (stepper.render(state["steps"]), state["opened"]) == ("[1/3]\n✓ 1 A\n○ 2 B\n▶ 3 C", [])


def test_claude_codes_tasks_are_followed_change_by_change():
    state = {}
    for number in (2, 1, 3):  # hooks of parallel calls finish in any order
        stepper.follow(state, "TaskCreate", {"subject": f"Task {number}"}, {"task": {"id": str(number)}})
    stepper.follow(state, "TaskUpdate", {"taskId": "1", "status": "completed"}, {"success": True})
    stepper.follow(state, "TaskUpdate", {"taskId": "2", "status": "deleted"}, {"success": True})
    stepper.follow(state, "TaskUpdate", {"taskId": "3", "subject": "Renamed"}, {"success": True})
    stepper.follow(state, "TaskUpdate", {"taskId": "3", "status": "completed"}, {"success": False})
    assert stepper.render(state["steps"]) == "[1/2]\n✓ 1 Task 1\n▶ 2 Renamed"


@pytest.mark.parametrize("title", ["# Plan", "Plan:", "**The plan:**", "```text"])
def test_what_stands_around_a_pasted_list_is_no_step(project, title):
    pasted = f"{title}\n\n1. Count\n   the queries\n\n---\n## Later\n• Measure these:\n-\n"
    assert project.run("step", "set", stdin=pasted) == "[0/2]\n▶ 1 Count the queries\n○ 2 Measure these:\n"


@pytest.mark.parametrize(("given", "left"), [({}, 1), ({"plan": "One"}, 1), ({"plan": ["One"]}, 1), ({"plan": []}, 0)])
def test_a_malformed_call_of_a_plan_tool_leaves_the_steps(given, left):
    state = {"steps": [{"text": "Old", "status": "pending"}]}
    stepper.follow(state, "update_plan", given, None)
    assert len(state["steps"]) == left

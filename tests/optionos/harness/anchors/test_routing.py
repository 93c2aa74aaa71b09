import pytest

RULES = """\
## [#rule:tone] [required] Always
Be brief.
## [#rule:migrations] [@schema] Before changing a model
Write the migration in the same commit.
## [#rule:history] When committing
Keep each subject short. Never amend.
## [#rule:lock] When dependencies change
Regenerate the lock.
## [#rule:client] When calling out
Set `retryBudget` and `read_timeout`.
## [#kural:önizleme] Bir adımı kapatırken
Işıkları ve İNCELEME ekranını göster.
## [#規則:例外] 例外を検証するとき
エラーメッセージを確認する。
"""


@pytest.mark.parametrize(
    ("task", "key"),
    [
        ("Migrate the orders table", "rule:migrations"),
        ("commit my work", "rule:history"),
        ("bump numpy", "rule:lock"),
        ("the retries time out", "rule:client"),
        ("ONIZLEMELERI duzelt", "kural:önizleme"),
        ("ışık ve incelemeler", "kural:önizleme"),
        ("このメッセージを直して", "規則:例外"),
    ],
)
def test_the_rule_that_a_task_needs_comes_first(repo, task, key):
    repo.rules(RULES)
    assert repo.keys("route", task)[0] == key


def test_route_says_why_and_names_the_required_rules(repo):
    repo.rules(RULES)
    assert repo.run("route", "amend", "the", "commit", "--limit", "1").out == (
        "1. [#rule:history] When committing\n"
        "   .context/rules/rules.md:5, matched: amend, commit\n"
        "Required for every task: rule:tone\n"
    )


@pytest.mark.parametrize("task", ["water the plants", "the of and", "", "(*"])
def test_an_unrelated_task_matches_nothing(repo, task):
    repo.rules(RULES)
    assert repo.json("route", task) == {"rules": [], "required": ["rule:tone"]}

import pytest

from optionos.harness.cap.build import build_cap
from optionos.runs.insight import compactions
from optionos.runs.insight.compactions import Kept, compare, judged_page, quoted

LONG = "Keep the old export working, because the accountants still open it every Friday afternoon."


def test_the_cap_is_the_one_of_that_moment(story):
    fork = story.agent("Two ways.").leaf
    story.user("The second.").shell("pytest", "1 failed", 1).edit("/repo/a.py").compact()
    then = build_cap(story.file(), program=None).text
    [compaction] = story.shell("pytest", "1 passed").edit("/repo/later.py").user("Later.").course().compactions
    story.leaf = fork
    story.user("Back to the first.")
    assert compare(story.file(), compaction).cap == then
    assert "1 failed" in then
    assert "1 failed" not in build_cap(story.file()).text


def test_what_each_side_holds(story):
    story.user(LONG).user("yes").user("x " * 40_000).edit("/repo/views.py").edit("/repo/urls.py")
    story.compact(f"The user said: the orders page  times out. Keep its URL as it is. Then {LONG[:50]}. yes. views.py.")
    found = compare(story.file(), story.course().compactions[0])
    assert [(message.in_summary, message.in_cap) for message in found.messages] == [
        ("whole", "whole"),
        ("part", "whole"),
        ("", "whole"),
        ("", "part"),
    ]
    assert (found.said, found.files) == (Kept(4, 1, 3), Kept(2, 1, 2))


@pytest.mark.parametrize(
    ("message", "summary", "held"), [("Yes", 'they said "yes".', "whole"), ("yes", "eyes, yes", ""), ("", '""', "")]
)
def test_a_short_message_has_to_be_in_quotation_marks(message, summary, held):
    assert quoted(message, summary) == held


def test_every_event_has_a_reason_that_can_be_listed(story, monkeypatch):
    monkeypatch.setattr(compactions, "PAGE", 12)
    lines = [story.shell(f"echo {number}").line - 1 for number in range(30)]
    [compaction] = story.compact().shell("echo after").course().compactions
    reasons = {reason.words: reason for reason in compare(story.file(), compaction).reasons}
    calls = reasons["a tool call"]
    assert (calls.outcome, calls.count, len(calls.latest)) == ("dropped", 30, compactions.SAMPLE)
    listed = [event.ref for page in (1, 2, 3) for event in judged_page(story.file(), compaction, calls, page)]
    assert listed == list(map(str, lines))
    assert sum(reason.count for reason in reasons.values()) == 1 + 60 + 1

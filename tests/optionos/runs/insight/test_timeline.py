from optionos.runs.insight.axis import SLOTS
from optionos.runs.insight.timeline import draw


def places(plot, key):
    return [mark.at for lane in plot.lanes if lane.key == key for mark in lane.marks]


def test_marks_lie_at_their_time_and_a_long_pause_is_shortened(story):
    plot = draw(story.user("Two.").user("Three.").user("Four.").timed(100, 36_000, 100).course())
    assert places(plot, "messages") == [0, 20, 80, 100]
    assert (plot.shortened, plot.ticks[-1].label, plot.curve) == (True, "10h 3m", "")


def test_time_never_runs_backwards(story):
    plot = draw(story.user("Two.").user("Three.").user("Four.").timed(100, -50, 150).course())
    assert [(mark.at, mark.count) for mark in plot.lanes[0].marks] == [(0, 1), (50, 2), (100, 1)]


def test_a_clock_that_was_set_back_does_not_squeeze_the_rest(story):
    plot = draw(story.user("Two.").user("Three.").user("Four.").timed(100, -86_400, 300).course())
    assert [(mark.at, mark.count) for mark in plot.lanes[0].marks] == [(0, 1), (25, 2), (100, 1)]


def test_without_times_events_are_placed_by_line(story):
    story.user("Two.").user("Three.")
    for record in story.records:
        record["timestamp"] = ""
    plot = draw(story.course())
    assert (places(plot, "messages"), plot.timed) == ([0, 50, 100], False)


def test_the_curve_drops_at_the_compaction(story):
    plot = draw(story.spend(1000).compact().spend(250).timed().course())
    assert plot.curve == "M25 0.0L50 0.0L50 75.0L100 75.0L100 75.0L100 75.0"
    assert [(mark.at, mark.label) for mark in plot.compactions] == [(50, "Compaction 1: from 1,000 to 250 tokens")]


def test_a_long_run_gives_a_small_plot_that_keeps_its_peak(story):
    for turn in range(3000):
        story.user("More.").spend(900_000 if turn == 1234 else 1000 + turn)
    plot = draw(story.timed().course())
    assert len(plot.columns) == len(plot.lanes[0].marks) == SLOTS
    assert sum(mark.count for mark in plot.lanes[0].marks) == 3001
    assert plot.curve.count("L") <= 2400
    assert " 0.0" in plot.curve
    assert [column.ref for column in plot.columns if column.label.startswith("900,000")] == [str(2 * 1234 + 3)]

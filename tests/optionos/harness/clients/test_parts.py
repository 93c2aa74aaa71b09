from hypothesis import given, settings
from hypothesis import strategies as st

from optionos.harness.agents import Agent
from optionos.harness.clients import parts

PIECES = st.tuples(st.sampled_from(["a", "🙂", "測", "\n", "\n<<<", "\udcb2"]), st.integers(1, 12_000))


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(PIECES, max_size=6), st.sampled_from([0, 0.95]))
def test_parts_fit_and_join_to_the_text(pieces, least_full):
    text = "".join(piece * count for piece, count in pieces)
    found = parts.split(text, least_full)
    assert "".join(found) == text
    assert all(0 < len(part.encode("utf-16-le", "replace")) <= 2 * parts.UNITS for part in found)


def test_a_message_that_fits_in_a_part_is_not_cut():
    messages = [f"<<<human {n}>>>\n" + "line\n" * 1200 for n in range(3)]
    assert parts.split("".join(messages), 0) == messages


def test_what_all_hooks_together_cannot_carry_is_in_a_file_that_the_last_names(tmp_path):
    agent, text = Agent(tmp_path, "one"), "".join(f"Line {n}\n" for n in range(30_000))
    *carried, last = (part.partition("\n")[2] for part in parts.numbered(agent, text))
    rest = agent.file.with_suffix(".rest")
    assert (len(carried) + 1, str(rest) in last) == (parts.HOOKS, True)
    assert "".join(carried) + rest.read_text() == text

import re
import shlex

from hypothesis import given, settings
from hypothesis import strategies as st

from optionos.harness.anchors.pages import paginate


@settings(derandomize=True, max_examples=200, database=None, deadline=None)
@given(st.lists(st.sampled_from(["a", "ğ", "語", "🙂", " ", "\n", "\n## [#"])).map("".join), st.integers(4, 30))
def test_pages_fit_and_join_to_the_whole(text, limit):
    pages = paginate(text, limit)
    assert "".join(pages) == text
    assert max(len(page.encode()) for page in pages) <= limit


def test_following_each_pages_last_line_gives_every_rule_whole(repo):
    body = "Satır satır okunur.\n" * 100
    repo.rules("".join(f"## [#rule:r{n}] [@it's] When\n{body}" for n in range(30)))
    pages = [repo.run("get", "@it's", "--root", str(repo.root)).out]
    while command := re.search(r"run `optionos anchor (.*)`\]\n$", pages[-1]):
        assert "--root" in command[1]
        pages.append(repo.run(*shlex.split(command[1])).out)
    assert pages[-1].endswith("[Page 3 of 3. This is the last.]\n")
    assert all(len(page.encode()) < 30_000 and page.startswith("## [#rule:") for page in pages)
    assert sum(page.count(body) for page in pages) == 30
    assert repo.run("get", "@it's", "--all").out.count(body) == 30
    assert "end on page 3" in repo.run("get", "@it's", "--page", "4", status=1).err

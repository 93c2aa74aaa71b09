import pytest

from tests.optionos.runs.insight.builders import Story


@pytest.fixture
def story(tmp_path):
    return Story(tmp_path).user("The orders page times out. Keep its URL as it is.")

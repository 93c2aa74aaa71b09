import pytest

from tests.optionos.harness.proofs.rig import Rig


@pytest.fixture(params=["claude", "codex"])
def rig(request, tmp_path):
    return Rig(tmp_path, request.param)

import json

import pytest

from optionos.cli import main
from optionos.harness.agents import CLIENT_VARIABLES


class Repository:
    def __init__(self, root, data, capsys):
        self.root, self.data, self.capsys = root, data, capsys

    def write(self, path, text):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text if isinstance(text, bytes) else text.encode())
        return file

    def rules(self, text, name="rules.md"):
        return self.write(f".context/rules/{name}", text)

    def own_rules(self, text):
        return self.write(self.data / "rules/mine.md", text)

    def read(self, path):
        return (self.root / path).read_bytes().decode()

    def run(self, *argv, status=0):
        """Runs `optionos anchor`, and returns what it printed as `.out` and `.err`."""
        returned = main(["anchor", *argv])
        printed = self.capsys.readouterr()
        assert returned == status, printed
        return printed

    def json(self, *argv, status=0):
        return json.loads(self.run(*argv, "--json", status=status).out)

    def keys(self, *argv):
        return [rule["key"] for rule in self.json(*argv)["rules"]]


@pytest.fixture
def repo(tmp_path, monkeypatch, capsys):
    (tmp_path / "repo/.git").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "repo")
    monkeypatch.setenv("OPTIONOS_HOME", str(tmp_path / "data"))
    for variable in ("OPTIONOS_AGENT", *CLIENT_VARIABLES):
        monkeypatch.delenv(variable, raising=False)
    return Repository(tmp_path / "repo", tmp_path / "data", capsys)

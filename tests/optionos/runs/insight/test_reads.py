import json

import pytest
from msgspec import Raw

from optionos.harness.transcripts.events import ToolCall
from optionos.runs.insight.reads import files_read


def call(name, command="", **arguments):
    return ToolCall(1, "", "id", name, Raw(json.dumps(arguments).encode()), command)


@pytest.mark.parametrize(
    ("command", "names"),
    [
        ("cat a.py 'b c.py' a.py", ["a.py", "b c.py"]),
        ("nl -ba a.py | sed -n '1,20p'", ["a.py"]),
        ("sed -n -e 1p a.py 2>/dev/null", ["a.py"]),
        ("head -n 5 a.py && tail -20 b.py 2>&1", ["a.py", "b.py"]),
        ("cd src; cat a.py", ["src/a.py"]),
        ("pytest | tail -n 5", []),
        ("cat > a.py <<'END'\ncat b.py\nEND", []),
        ("cat <<END\nwords\nEND", []),
        ("cat a.py >> b.py", []),
        ("sed -i s/a/b/ a.py", []),
        ("cat *.py $FILE", []),
        ("cd $DIR && cat a.py", []),
        ("rg 'cat ' a.py", []),
    ],
)
def test_shell(command, names):
    assert files_read(call("Bash", command), "/repo") == [f"/repo/{name}" for name in names]


def test_each_clients_tool():
    calls = [
        call("Read", file_path="/repo/src/a.py"),
        call("read", filePath="/repo/src/a.py"),
        call("read_file", file_path="src/a.py"),
        call("exec_command", "cat a.py", workdir="/repo/src"),
    ]
    assert [files_read(each, "/repo") for each in calls] == [["/repo/src/a.py"]] * 4
    assert files_read(call("Grep", path="/repo/src/a.py"), "/repo") == []

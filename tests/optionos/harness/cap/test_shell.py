import pytest

from optionos.harness.cap.shell import may_write, written_files


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("git mv a.py 'new name.py'", [("moved", "new name.py")]),
        ("mv a.py b.py lib/", [("moved", "lib/a.py"), ("moved", "lib/b.py")]),
        ("cd src && rm -f old.py 2>/dev/null", [("deleted", "src/old.py")]),
        ("cat > notes.md <<'EOF'\nrm inside.txt\nEOF\ntouch done", [("changed", "notes.md"), ("changed", "done")]),
        ("sed -i '' 's/a/b/' a.py", [("changed", "a.py")]),
        ("make 2>&1 | tee build.log", [("changed", "build.log")]),
        ('git commit -m "rm a > b"', []),
        ("rm $FILE *.pyc /tmp/scratch", []),
        ("git rm --cached a.py", []),
        ("grep -i x a.py  # > b", []),
        ("echo 'never closed > a", []),
    ],
)
def test_files_that_a_command_plainly_wrote(script, expected):
    assert [(change.action, change.path) for change in written_files(script, 1, "/repo")] == expected
    assert may_write(script) or not expected

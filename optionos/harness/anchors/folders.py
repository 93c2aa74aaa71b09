"""Finding and reading the rule files of a repository and of its user."""

import os
from pathlib import Path

from optionos.harness.anchors.outline import LINE
from optionos.harness.anchors.rules import Problem, RuleFile
from optionos.paths import data_home

REPOSITORY_RULES = ".context/rules"
MAX_FILE_BYTES = 32 * 2**20
CHUNK = 2**16


def own_folder() -> Path:
    return data_home() / "rules"


class Folders:
    def __init__(self, root: Path) -> None:
        self.files: list[RuleFile] = []
        self.problems: list[Problem] = []
        self._own = os.path.realpath(own_folder())
        self._seen: set[str] = set()
        folder = os.path.realpath(root / REPOSITORY_RULES)
        self._shared = (os.path.join(os.path.realpath(root), ""), os.path.join(folder, ""))
        self._read_folder(folder, REPOSITORY_RULES, self._is_private(folder))
        self._read_folder(self._own, self._own, own=True)

    def _is_private(self, path: str) -> bool:
        """What a link brings in from outside the repository is absent from other clones."""
        path = os.path.join(path, "")
        return not path.startswith(self._shared) or path.startswith(os.path.join(self._own, ""))

    def _read_folder(self, folder: str, name: str, own: bool) -> None:
        try:
            entries = {entry.name: entry for entry in os.scandir(folder)}
        except FileNotFoundError:
            return
        except OSError as error:
            self._unreadable(name, f"cannot be read: {error.strerror}", own)
            return
        for entry_name, entry in sorted(entries.items()):
            if entry_name[0] == ".":  # editors' locks and drafts
                continue
            path, private = entry.path, own
            if entry.is_symlink():
                path = os.path.realpath(path)
                private = own or self._is_private(path)
                if not os.path.exists(path):
                    self._unreadable(f"{name}/{entry_name}", "is a link to nothing. Mend or delete it.", private)
                    continue
            if path in self._seen:
                continue
            self._seen.add(path)
            if entry.is_dir():
                self._read_folder(path, f"{name}/{entry_name}", private)
            elif entry_name[-3:].lower() == ".md" and entry.is_file():
                self._read_file(path, f"{name}/{entry_name}", private)

    def _read_file(self, path: str, name: str, own: bool) -> None:
        try:
            file = RuleFile(read_rules_text(path), name, own)
        except (OSError, ValueError) as error:
            self._unreadable(name, f"cannot be read: {getattr(error, 'strerror', error)}", own)
            return
        self.files.append(file)
        if file.unclosed and any(match["key"] for match in LINE.finditer(file.text, file.unclosed)):
            message = "this code fence or comment is never closed, and hides the rules below it"
            self.problems.append(Problem("unclosed", name, file.line_at(file.unclosed), message, own))

    def _unreadable(self, name: str, message: str, own: bool) -> None:
        self.problems.append(Problem("unreadable", name, 1, message, own))


def read_rules_text(path: str) -> str:
    # Bare system calls: over a thousand small files, `open` costs as much as the interpreter's start.
    descriptor = os.open(path, os.O_RDONLY | getattr(os, "O_BINARY", 0))
    try:
        data = os.read(descriptor, CHUNK)
        if len(data) == CHUNK:
            if (size := os.fstat(descriptor).st_size) > MAX_FILE_BYTES:
                raise ValueError(f"it is over {MAX_FILE_BYTES // 2**20} MiB. Split it.")
            os.lseek(descriptor, 0, os.SEEK_SET)
            data = os.read(descriptor, size)
    finally:
        os.close(descriptor)
    try:
        text = data.decode()
    except UnicodeDecodeError:
        raise ValueError("it is not UTF-8 text. Save it as UTF-8.") from None
    if b"\0" in data:
        raise ValueError("it holds NUL bytes, as UTF-16 and binary files do. Save it as plain UTF-8 text.")
    return text.removeprefix("\ufeff")

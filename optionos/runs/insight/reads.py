"""Which files a tool call read."""

import posixpath
import re
from collections.abc import Iterator

from optionos.harness.cap.shell import simple_commands
from optionos.harness.transcripts.events import ToolCall
from optionos.harness.transcripts.lines import decode_or
from optionos.harness.transcripts.reader import text_at
from optionos.harness.transcripts.tools import ANY_JSON, absolute

_READ_TOOLS = {"Read", "read", "read_file", "ReadFile", "NotebookRead"}
_PATH_FIELDS = ("file_path", "filePath", "absolute_path", "path", "target_file", "notebook_path")
_PRINTERS = {"cat", "nl", "head", "tail", "sed", "bat"}
_MAY_PRINT = re.compile(rf"\b(?:{'|'.join(_PRINTERS)}) ")
_TAKES_VALUE = {"head": ("-n", "-c"), "tail": ("-n", "-c"), "sed": ("-e", "-f"), "nl": ("-b", "-w", "-v", "-s")}
_NOT_LITERAL = re.compile(r"[$`*?{]|^-?$|^/dev/")


def files_read(call: ToolCall, cwd: str) -> list[str]:
    """By a client's read tool, or named plainly to a program that prints files. Searches are not reads."""
    if call.name in _READ_TOOLS:
        arguments = decode_or(ANY_JSON, call.input, None)
        return [absolute(path, cwd) for field in _PATH_FIELDS if (path := text_at(arguments, field))][:1]
    if call.name == "write_stdin" or not _MAY_PRINT.search(call.command):
        return []
    folder = absolute(text_at(decode_or(ANY_JSON, call.input, None), "workdir") or ".", cwd)
    paths = []
    for program, *words in simple_commands(call.command):
        if program == "cd" and words:
            folder = posixpath.join(folder, words[0].strip("'\""))
        elif program in _PRINTERS and not _NOT_LITERAL.search(folder):
            paths += [absolute(path, folder) for path in _operands(program, words) if not _NOT_LITERAL.search(path)]
    return list(dict.fromkeys(paths))


def _operands(program: str, words: list[str]) -> Iterator[str]:
    if any(word in (">", ">>", "&>") and before != "2" for before, word in zip(["", *words], words, strict=False)):
        return  # the text went to a file, not to the model
    if program == "sed" and any(word.startswith(("-i", "--in-place")) for word in words):
        return
    awaits_script = program == "sed" and not {"-e", "-f"} & set(words)
    for before, word in zip(["", *words], words, strict=False):
        if word.startswith(("-", "<", ">")) or before in (">", ">>", *_TAKES_VALUE.get(program, ())):
            continue
        if awaits_script:
            awaits_script = False
        elif not word.isdigit():  # as in 2>&1
            yield word.strip("'\"").replace("\\ ", " ")

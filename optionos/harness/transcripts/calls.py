"""What a tool call was about, whichever client made it."""

from typing import Any

from msgspec import Struct
from msgspec.json import Decoder

from optionos.harness.transcripts.events import ToolCall
from optionos.harness.transcripts.lines import decode_or


class _Subject(Struct, gc=False):
    """The arguments by which tools name their subject, the most telling first."""

    pattern: Any = None
    query: Any = None
    url: Any = None
    file_path: Any = None
    filePath: Any = None
    absolute_path: Any = None
    path: Any = None
    dir_path: Any = None
    skill: Any = None
    subject: Any = None
    description: Any = None
    summary: Any = None
    message: Any = None
    prompt: Any = None


_SUBJECT: Decoder[_Subject | str] = Decoder(_Subject | str)


def gist(call: ToolCall) -> str:
    """Its command, else its path, else the arguments that say the most."""
    if call.command or call.path:
        return call.command or call.path
    subject = decode_or(_SUBJECT, call.input, "")
    if isinstance(subject, str):
        return subject
    named = [value for field in subject.__struct_fields__ if (value := getattr(subject, field)) and type(value) is str]
    return " ".join(named[: 2 if subject.pattern else 1])

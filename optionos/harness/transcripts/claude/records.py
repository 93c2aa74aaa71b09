"""The fields of Claude Code's records that are read. The rest is skipped without being decoded."""

from typing import Any

from msgspec import Raw, Struct

from optionos.harness.transcripts.reader import NO_JSON


class Block(Struct, gc=False):
    type: str = ""
    text: str = ""
    id: str = ""
    name: str = ""
    input: Raw = NO_JSON
    tool_use_id: str = ""
    content: Raw = NO_JSON
    is_error: Any = None
    thinking: Raw = NO_JSON


class Message(Struct, gc=False):
    content: str | list[Block] | None = None
    id: Raw = NO_JSON
    usage: Raw = NO_JSON


class Tokens(Struct, gc=False):
    input_tokens: int | None = None
    output_tokens: int | None = None
    cache_read_input_tokens: int | None = None
    cache_creation_input_tokens: int | None = None


class Attachment(Struct, gc=False):
    type: str = ""
    content: Raw = NO_JSON
    prompt: str | list[Block] | None = None
    commandMode: str | None = None
    origin: Any = None
    isMeta: Any = None
    condition: str | None = None
    met: bool | None = None
    failed: bool | None = None
    sentinel: bool | None = None


class Record(Struct, gc=False):
    type: str = ""
    uuid: str | None = None
    parentUuid: str | None = None
    timestamp: str = ""
    isSidechain: Any = None
    message: Message | None = None
    toolUseResult: Raw = NO_JSON
    permissionDecision: Raw = NO_JSON
    planContent: Raw = NO_JSON
    holdsPersonsWords: bool | None = None
    requestSessionId: str | None = None
    isMeta: Any = None
    isCompactSummary: Any = None
    isApiErrorMessage: bool | None = None
    origin: Any = None
    promptSource: str | None = None
    attachment: Attachment | None = None
    subtype: str | None = None
    logicalParentUuid: str | None = None
    compactMetadata: Any = None
    operation: str | None = None
    content: str | list[Block] | None = None


class Target(Struct, gc=False):
    """What a shell or editing tool was aimed at."""

    command: str = ""
    file_path: str = ""
    notebook_path: str = ""

"""The fields of Codex's records that are read. The rest is skipped without being decoded."""

from typing import Any

from msgspec import Raw, Struct, field

from optionos.harness.transcripts.reader import NO_JSON


class Change(Struct, gc=False):
    type: str = "update"
    move_path: str | None = None


class Item(Struct, gc=False):
    """What the user saw: a completed item, or one of the events that came before items."""

    type: str = ""
    id: Any = None
    call_id: str | None = None
    content: Raw = NO_JSON
    command: Raw = NO_JSON
    exit_code: int | None = None
    aggregated_output: Raw = NO_JSON
    changes: dict[str, Change] | None = None
    status: Any = None
    source: Any = None
    agent_thread_id: str | None = None
    agent_path: str | None = None
    kind: Any = None


class Payload(Item, gc=False):
    role: str | None = None
    name: str | None = None
    arguments: str | dict[str, Raw] | None = None  # a string of JSON, but for tools that the client runs itself
    input: Raw = NO_JSON
    output: Raw = NO_JSON
    message: Any = None
    item: Item | None = None
    success: bool | None = None
    turn_id: str | None = None
    cwd: str | None = None
    images: list[Raw] | None = None
    local_images: list[Raw] | None = None
    error: Any = None
    info: Raw = NO_JSON
    metadata: Raw = field(default=NO_JSON, name="internal_chat_message_metadata_passthrough")


class Record(Struct, gc=False):
    timestamp: str = ""
    type: str = ""
    payload: Payload | None = None


class Shell(Struct, gc=False):
    """The arguments of the tools that start a command or wait for one."""

    cmd: str | None = None
    command: str | list[str] | None = None
    workdir: str | None = None
    session_id: int | str | None = None

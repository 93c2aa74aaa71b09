"""The images that a record or a tool's output carries. Those that it only names are never fetched."""

import re
from collections.abc import Iterator
from typing import Any

from optionos.harness.transcripts.lines import decode_or, mend
from optionos.harness.transcripts.reader import text_at
from optionos.harness.transcripts.tools import ANY_JSON

_DATA_URL = re.compile(r"data:image/[\w.+-]+;base64,")


def images_in(json: bytes) -> list[str]:
    """Each in base64, once, in order."""
    records = [decode_or(ANY_JSON, record, None) for record in mend(json)[0]]
    return list(dict.fromkeys(_found(records)))


def _found(root: Any) -> Iterator[str]:
    values = [root]
    while values:
        value = values.pop()
        if isinstance(value, str) and (url := _DATA_URL.match(value)):
            yield value[url.end() :]
        elif isinstance(value, list):
            values += reversed(value)
        elif isinstance(value, dict):
            kind = text_at(value, "media_type") or text_at(value, "mimeType")
            if kind.startswith("image/") and text_at(value, "data"):
                yield value["data"]
            else:
                values += reversed(value.values())

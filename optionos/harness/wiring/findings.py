"""One result of `optionos doctor`."""

from typing import NamedTuple

OK, WARN, FAIL = "ok", "warn", "fail"
REINSTALL = "Run `optionos install`."


class Finding(NamedTuple):
    status: str
    subject: str
    text: str
    fix: str = ""

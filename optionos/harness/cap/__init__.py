"""The conversation-cap: a verbatim selection from a transcript. Start at `build.build_cap`."""

OPENING = "<<<optionos:conversation-cap>>>"
CLOSING = "<<</optionos:conversation-cap>>>"
DEFAULT_BUDGET = 48_000
SMALLEST_BUDGET = 1_500

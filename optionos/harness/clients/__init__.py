"""The agent clients: how each words its hooks, and what it needs in a repository."""

from importlib import import_module

from optionos.errors import UserError
from optionos.harness.clients.base import Client

NAMES = ("claude", "codex", "gemini", "cursor", "opencode")


def client_named(name: str) -> Client:
    """Only the client that is asked for gets imported."""
    short = name.lower().replace("_", "-").removesuffix("-code").removesuffix("-cli")
    if short not in NAMES:
        raise UserError(f"There is no client {name!r}. Choose from {', '.join(NAMES)}.")
    client: Client = import_module(f"{__name__}.{short}").CLIENT
    return client

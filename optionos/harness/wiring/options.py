"""What `install`, `uninstall` and `doctor` share on the command line."""

import argparse
import difflib
import os
from pathlib import Path

from optionos.harness.clients import NAMES, client_named
from optionos.harness.clients.base import Client
from optionos.harness.repository import add_root_argument
from optionos.harness.wiring.installer import Write


def add_arguments(parser: argparse.ArgumentParser, default_clients: str, writes: bool = True) -> None:
    choice = f"{', '.join(NAMES)} or all; may be repeated (default: {default_clients})"
    parser.add_argument("--client", action="append", default=[], metavar="NAME", help=choice)
    if writes:
        parser.add_argument("--dry-run", action="store_true", help="show the changes and make none")
    parser.add_argument("--json", action="store_true", help="print JSON")
    add_root_argument(parser)


def chosen(args: argparse.Namespace) -> list[Client]:
    names = [name.strip() for given in args.client for name in given.split(",")]
    return list(dict.fromkeys(map(client_named, NAMES if "all" in names else names)))


def describe(writes: list[Write], root: Path) -> list[dict[str, str]]:
    return [{"path": os.path.relpath(write.path, root), "action": write.action} for write in writes]


def print_writes(writes: list[Write], root: Path, dry_run: bool) -> None:
    """A dry run also shows the lines that would change in the user's own files."""
    for write in writes:
        name = os.path.relpath(write.path, root)
        verb = f"would {write.action}" if dry_run else f"{write.action}d"
        print(f"{verb} {name}" + (f" ({write.purpose})" if write.purpose else ""))
        if dry_run and write.old and write.new:
            for line in list(difflib.unified_diff(write.old.splitlines(), write.new.splitlines(), n=0, lineterm=""))[
                2:
            ]:
                print(f"    {line}")

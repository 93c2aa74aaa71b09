import argparse
import sys

from optionos.errors import UserError
from optionos.harness import hooks
from optionos.harness.clients import NAMES, client_named


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Clients run this, with an event as JSON on standard input. `optionos install` sets that up."
    parser.add_argument("client", metavar="CLIENT", help=", ".join(NAMES))
    parser.add_argument("--part", type=int, metavar="N", help="which of several hooks that share a long text this is")
    # To a client, argparse's exit status 2 means "block the agent".
    parser.error = lambda message: parser.exit(1, f"{parser.prog}: {message}\n")  # type: ignore[method-assign]


def run(args: argparse.Namespace) -> None:
    client = client_named(args.client)
    if sys.stdin.isatty():
        raise UserError(f"{client.title} runs this command with an event on its input. To try it: `optionos doctor`.")
    if reply := hooks.answer(client, sys.stdin.buffer.read(), args.part):
        sys.stdout.buffer.write(reply.encode() + b"\n")

import argparse
import json

from optionos.harness.anchors import projection
from optionos.harness.clients import NAMES
from optionos.harness.repository import root_of
from optionos.harness.wiring import options
from optionos.harness.wiring.installer import alone, likely_clients

NO_RULES = "Rules: there are none yet. Write some in .context/rules/, or run `optionos anchor adopt AGENTS.md`."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_arguments(parser, "Claude Code, Codex, and any other that the repository has settings for")


def run(args: argparse.Namespace) -> None:
    root = root_of(args)
    with alone(root) as installer:
        clients = options.chosen(args) or list(dict.fromkeys([*installer.installed(), *likely_clients(root)]))
        for client in clients:
            installer.add(client)
        writes = list(installer.writes.values())
        if not args.dry_run:
            installer.commit()
    to_do = [f"{client.title}: {step}" for client in clients for step in client.next_steps]
    to_do += [NO_RULES] if projection.content(root) is None else []
    to_do += ["Run `optionos doctor` to check it all."]
    if args.json:
        names, changes = [client.name for client in clients], options.describe(writes, root)
        print(
            json.dumps(
                {"root": str(root), "clients": names, "dry_run": args.dry_run, "changes": changes, "to_do": to_do}
            )
        )
        return
    options.print_writes(writes, root, args.dry_run)
    titles = ", ".join(client.title for client in clients)
    if not writes:
        print(f"Already installed in {root} for {titles}. Nothing to change.")
    else:
        print("\nNothing was changed." if args.dry_run else f"\nInstalled in {root} for {titles}.")
    if not args.client and (others := [name for name in NAMES if name not in [client.name for client in clients]]):
        print(f"For another client, add --client {'|'.join(others)}.")
    print("\nStill to do:", *(f"- {step}" for step in to_do), sep="\n")

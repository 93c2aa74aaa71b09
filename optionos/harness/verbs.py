"""What `optionos step` and `optionos goal` share on the command line."""

import argparse
import json
import sys
from collections.abc import Callable
from pathlib import Path

from optionos.errors import UserError
from optionos.harness import agents, stepper
from optionos.harness import goal as goals
from optionos.harness.agents import Agent
from optionos.harness.repository import add_root_argument


class Verbs:
    def __init__(self, parser: argparse.ArgumentParser) -> None:
        self.verbs = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
        self.formatter = parser.formatter_class

    def add(
        self, name: str, verb: Callable[[argparse.Namespace, Agent], None], summary: str
    ) -> argparse.ArgumentParser:
        parser = self.verbs.add_parser(name, help=summary, description=summary, formatter_class=self.formatter)
        parser.set_defaults(verb=verb)
        parser.add_argument("--agent", metavar="ID", help="whose state (default: the agent that runs the command)")
        parser.add_argument("--json", action="store_true", help="print JSON")
        add_root_argument(parser)
        return parser


def show(args: argparse.Namespace, text: str, data: object) -> None:
    output = json.dumps(data, ensure_ascii=False) if args.json else text
    print(output.encode(errors="replace").decode(), flush=True)  # a client's plan can hold half a character


def note_handover(agent: Agent) -> None:
    if agent.id == agents.TERMINAL:
        print("The next agent that starts here takes this over. For a running one, add --agent ID.", file=sys.stderr)


def show_everyone(args: argparse.Namespace, root: Path) -> None:
    texts, data = [], []
    for agent in agents.everyone(root):
        try:
            state = agent.read()
        except UserError as error:
            print(error, file=sys.stderr)
            continue
        goal, steps, client = state.get("goal"), state.get("steps", []), state.get("client")
        if goal or steps:
            title = f"{agent.id} ({client})" if client else agent.id
            lines = [title, f"{goals.headline(goal)}: {goal['text']}" if goal else "", steps and stepper.render(steps)]
            texts.append("\n".join(str(line) for line in lines if line))
            data.append({"agent": agent.id, "client": client, "goal": goals.describe(goal), **stepper.describe(steps)})
    show(args, "\n\n".join(texts) or "No agent here has steps or a goal.", {"agents": data})

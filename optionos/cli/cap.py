import argparse
import io
import sys
from collections.abc import Iterable
from pathlib import Path

import msgspec

from optionos.harness.cap import DEFAULT_BUDGET
from optionos.harness.cap.build import Cap, build_cap
from optionos.harness.cap.passages import inert


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "transcript", type=Path, help="a session file of Claude Code, Codex, Gemini CLI, OpenCode or Cursor"
    )
    parser.add_argument(
        "--budget", type=characters, default=DEFAULT_BUDGET, metavar="CHARS", help="the most to print (default: 48,000)"
    )
    instead = parser.add_mutually_exclusive_group()
    instead.add_argument("--explain", action="store_true", help="give the reason for each event kept or dropped")
    instead.add_argument(
        "--show", metavar="REF", help="print what a cap refers to, whole: 412, 12-90, files or sessions"
    )
    parser.add_argument("--json", action="store_true", help="print JSON")


def characters(text: str) -> int:
    try:
        return int(text.replace(",", ""))
    except ValueError:
        raise argparse.ArgumentTypeError(f"give a whole number of characters, such as 20000, not {text!r}") from None


def run(args: argparse.Namespace) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # the same bytes in any locale
        sys.stdout.reconfigure(encoding="utf-8", errors="replace", newline="\n")
    path = args.transcript.expanduser()
    if args.show is not None:
        return _show(path, args.show, args.json)
    cap = build_cap(path, args.budget, program=None)
    if args.explain:
        _explain(path, cap, args.json)
    elif args.json:
        print(msgspec.json.encode(_summary(cap)).decode())
    else:
        print(cap.text)


def _summary(cap: Cap) -> dict[str, object]:
    assert cap.transcript
    return {
        "cap": cap.text,
        "session": cap.state.session,
        "compactions": cap.state.compactions,
        "broken_lines": cap.transcript.broken_lines,
        "entries": [
            {"ref": item.passage.line, "speaker": item.passage.speaker, "whole": not item.passage.is_cut(item.limit)}
            for item in sorted(cap.placed, key=lambda item: item.passage.line)
        ],
        "left_out": sorted(cap.squeezed_out),
    }


def _show(path: Path, ref: str, as_json: bool) -> None:
    from optionos.harness.cap.explain import show

    if as_json:
        return _print_array(show(path, ref))
    for shown in show(path, ref):
        print(f"<<<{shown.kind} {shown.ref}>>>" if shown.ref else f"<<<{shown.kind}>>>")
        print(shown.text.removesuffix("\n"))


def _explain(path: Path, cap: Cap, as_json: bool) -> None:
    from optionos.harness.cap.explain import explain

    if as_json:
        return _print_array(explain(path, cap))
    print(f"{'ref':>6}  {'outcome':7}  {'event':12}  reason | text")
    for verdict in explain(path, cap):
        excerpt = f" | {inert(verdict.excerpt)}" if verdict.excerpt else ""
        print(f"{verdict.ref:>6}  {verdict.outcome:7}  {verdict.kind:12}  {verdict.reason}{excerpt}")


def _print_array(items: Iterable[msgspec.Struct]) -> None:
    """Item by item, since a long session has a million events."""
    opened = False
    for item in items:
        print("," if opened else "[", msgspec.json.encode(item).decode(), sep="")
        opened = True
    print("]" if opened else "[]")

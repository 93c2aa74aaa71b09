"""Adopts real rules files, and measures lines lost, routing and token cost.

    python benchmarks/anchors/adopted.py FOLDER [--half tuning|held-out] [--misses] [--no-topics]

FOLDER holds the files that tasks.tsv names; docs/anchors.md says where they come from. The tasks are model-labelled:
each gives the lines of its file at which a section that it needs begins. Tokens are estimates (UTF-8 bytes / 4).
"""

import argparse
import csv
import os
import tempfile
from pathlib import Path
from statistics import mean

from optionos.harness.anchors import projection
from optionos.harness.anchors.adoption import adopt_file
from optionos.harness.anchors.pages import render
from optionos.harness.anchors.routing import TOPICS, rank
from optionos.harness.anchors.rulebook import load


def tokens(text: str) -> float:
    return len(text.encode()) / 4


def align(source: list[str], adopted: list[str]) -> dict[int, int]:
    """Where each line with text went: the same line, or an anchored heading of its level that holds its title."""
    places, at = {}, 0
    for number, line in enumerate(source, 1):
        hashes, _, title = line.partition(" ")
        for place in range(at, len(adopted)) if line.strip() else ():
            if adopted[place] == line or (
                adopted[place].startswith(f"{hashes} [#") and title.strip() in adopted[place]
            ):
                places[number] = at = place + 1
                break
    return places


def measure(file: Path, tasks: list[dict[str, str]], show_misses: bool) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder).resolve()
        os.environ["OPTIONOS_HOME"] = str(root / "data")
        adopted = (root / adopt_file(root, file)[0].file).read_text()
        book, index = load(root), projection.content(root) or ""
    source = file.read_text().split("\n")
    places = align(source, adopted.split("\n"))
    first = top_three = 0
    needed_costs: list[float] = []
    routed_costs: list[float] = []
    for task in tasks:
        needed = [
            [rule for rule in book.rules if rule.line <= places[int(line)]][-1] for line in task["lines"].split(",")
        ]
        ranked = [match.rule for match in rank(book.rules, task["task"], 3)]
        first += any(rule in needed for rule in ranked[:1])
        top_three += (found := any(rule in needed for rule in ranked))
        if show_misses and not found:
            print(f"    {task['task']}\n      needs {needed[0].key}, got {[rule.key for rule in ranked]}")
        for costs, rules in ((needed_costs, needed[:1]), (routed_costs, ranked)):
            opened = dict.fromkeys([*book.required(), *book.open(rule.key for rule in rules)])
            costs.append(tokens(index) + tokens(render(opened)))
    return {
        "rules": len(book),
        "lines lost": sum(bool(line.strip()) for line in source) - len(places),
        "tasks": len(tasks),
        "first": first,
        "top three": top_three,
        "by chance": sum(1 - (1 - min(1, 3 / len(book))) ** len(task["lines"].split(",")) for task in tasks),
        "whole file": tokens(file.read_text()),
        "projection": tokens(index),
        "+ needed": mean(needed_costs),
        "+ top three": mean(routed_costs),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--half", choices=["tuning", "held-out"], default="tuning")
    parser.add_argument("--misses", action="store_true")
    parser.add_argument("--no-topics", action="store_true", help="route without the built-in list of related words")
    args = parser.parse_args()
    if args.no_topics:
        TOPICS.clear()
    with Path(__file__).with_name("tasks.tsv").open(encoding="utf-8") as table:
        tasks = [task for task in csv.DictReader(table, delimiter="\t") if task["half"] == args.half]
    rows = {
        name: measure(args.folder / name, [task for task in tasks if task["file"] == name], args.misses)
        for name in dict.fromkeys(task["file"] for task in tasks)
    }
    columns = list(next(iter(rows.values())))
    rows["all"] = {column: sum(row[column] for row in rows.values()) for column in columns}
    print(f"{'':38}" + "".join(f"{column:>12}" for column in columns))
    for name, row in rows.items():
        print(f"{name:38}" + "".join(f"{value:12.0f}" for value in row.values()))


if __name__ == "__main__":
    main()

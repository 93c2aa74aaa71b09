"""Times the pages about runs, small beside large, against real servers.

python -m benchmarks.runs.pages [--real FOLDER] [--databases URL URL]

One site holds 20 runs and a 1 MB run, the other 2,000 and a 100 MB run. Requests to the two alternate, and each
figure is the least of 21 (7 in Chromium). Both long runs start with the same text, and end with the same.
"""

import argparse
import json
import os
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from random import Random

from playwright.sync_api import sync_playwright

from benchmarks.cap.shapes import ordinary, write_repeated, write_shape
from tests.browser.chromium import launch
from tests.optionos.harness.transcripts.builders import ClaudeLog
from tests.site import Site, signed_in

QUERIES = {"a common word": "the", "two words": "test error", "no match": "xylophone"}


def fill(site: Site, folder: Path, runs: int, megabytes: int, real: Path | None) -> str:
    """Returns the address of the long run."""
    random, long = Random(1), folder / "long.jsonl"
    for number in range(runs - 1):
        ordinary(log := ClaudeLog(f"session-{number}", cwd=f"/projects/{number % 15}"), random)
        for record in log.records:
            record["timestamp"] = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(1.7e9 + number * 3600))
        log.write(folder / "many" / f"{number}.jsonl")
    if real:
        write_repeated(long, sorted((real / "claude").glob("*.jsonl")), megabytes * 10**6)
    else:
        write_shape(long, ClaudeLog("long"), ordinary, megabytes * 10**6)
    with long.open("r+b") as file:
        start = b"".join(file.readlines(500_000))
        file.seek(megabytes * 10**6 - len(start))
        file.readline()
        file.truncate(file.tell())
        file.write(start.replace(b'Uuid":"', b'Uuid":"again-').replace(b'"uuid":"', b'"uuid":"again-'))
    site.run("runs", "import", folder / "many")
    return f"/runs/{json.loads(site.run('runs', 'import', long, '--json'))['runs'][0]['id']}/"


def compare(name: str, act: Callable[[int], object], rounds: int) -> None:
    times: list[list[float]] = [[], []]
    for _ in range(rounds + 1):
        for side in (0, 1):
            start = time.perf_counter()
            act(side)
            times[side].append(time.perf_counter() - start)
    small, large = (min(side[1:]) * 1000 for side in times)
    print(f"| {name} | {small:.1f} | {large:.1f} | {large / small:.1f}× |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--real", type=Path, help="a folder with real sessions under claude/, for the long run")
    parser.add_argument(
        "--databases", nargs=2, metavar="URL", help="two empty PostgreSQL databases, for SQLite's place"
    )
    args = parser.parse_args()
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        os.environ["HOME"] = str(scratch)
        sites, addresses = [], []
        for side, (runs, megabytes) in enumerate([(20, 1), (2000, 100)]):
            (folder := scratch / str(side)).mkdir()
            site = Site(folder / "data", DATABASE_URL=args.databases[side] if args.databases else "")
            addresses.append(fill(site, folder, runs, megabytes, args.real))
            sites.append(stack.enter_context(site))
        clients = [signed_in(site) for site in sites]

        def fetching(name: str, address: str) -> None:
            compare(name, lambda side: clients[side].get(address.format(addresses[side])).raise_for_status(), 21)

        print("| What | Small, ms | Large, ms | Ratio |", "| --- " * 4 + "|", sep="\n")
        fetching("First screen", "{}")
        fetching("Jump to the end", "{}?at=end")
        for name, query in QUERIES.items():
            fetching(f"Search in the run, {name}", f"{{}}search?q={query}")
        fetching("Board", "/runs/")
        for name, query in QUERIES.items():
            fetching(f"Search in all runs, {name}", f"/runs/search/?q={query}")

        browser = launch(stack.enter_context(sync_playwright()))
        pages = [browser.new_page(base_url=site.url) for site in sites]
        for page, site in zip(pages, sites, strict=True):
            page.goto(site.link)

        def opening(query: str) -> Callable[[int], object]:
            return lambda side: pages[side].goto(addresses[side] + query) and pages[side].wait_for_selector(".event")

        compare("First screen, in Chromium", opening(""), 7)
        compare("Jump to the end, in Chromium", opening("?at=end"), 7)
        browser.close()


if __name__ == "__main__":
    main()

"""Opens every transcript of a folder in Chromium, reads it to its end, and drafts its evidence page.

python -m benchmarks.runs.corpus FOLDER

Each human message that the reader finds on the live branch has to be on the page with its words. If the folder has a
MANIFEST.tsv with a count of human messages, the page has to show at least that many.
"""

import argparse
import csv
import json
import os
import tempfile
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from optionos.harness.transcripts.events import Human
from optionos.harness.transcripts.reading import open_transcript
from optionos.runs.text import without_escapes
from tests.browser.chromium import launch
from tests.site import Site


def said_in(path: Path) -> list[str]:
    transcript = open_transcript(path)
    said = [event for event in transcript.events() if isinstance(event, Human)]
    return [without_escapes(event.text[:5000]).replace("\r", "") for event in said if transcript.is_live(event.line)]


def shown_on(page: Page, address: str) -> list[str]:
    page.goto(address)
    while not page.locator(".more.end").count():
        page.mouse.wheel(0, 10**6)
        page.wait_for_timeout(100)
    return page.locator(".stream > .event.human .said").all_text_contents()


def floors(folder: Path) -> dict[Path, int]:
    if not (manifest := folder / "MANIFEST.tsv").exists():
        return {}
    rows = csv.DictReader(manifest.read_text().splitlines(), delimiter="\t")
    return {folder / row["file"]: int(row["human messages"]) for row in rows if row["human messages"].isdigit()}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    folder, failures = parser.parse_args().folder.resolve(), 0
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        os.environ["HOME"] = scratch
        with Site(Path(scratch, "data")) as site:
            page, errors = launch(playwright).new_page(), []
            page.on("pageerror", errors.append)
            page.on("response", lambda response: response.status >= 500 and errors.append(response.url))
            page.goto(site.link)
            print("| File | Human messages | Shown | Page errors | Evidence page |", "| --- " * 5 + "|", sep="\n")
            for run in json.loads(site.run("runs", "import", folder, "--json"))["runs"]:
                path, out = Path(run["path"]), Path(scratch, run["id"])
                said, shown = said_in(path), shown_on(page, run["address"])
                whole = sum(
                    text.replace("\r", "").replace("\n", "").startswith(words.replace("\n", ""))
                    for words, text in zip(said, shown, strict=False)
                )
                site.run("runs", "evidence", path, "--out", out)
                drafted = (out / "index.html").is_file()
                name = path.relative_to(folder)
                print(f"| {name} | {len(said)} | {whole} | {len(errors)} | {'yes' if drafted else 'no'} |", flush=True)
                failures += whole < max(len(said), floors(folder).get(path, 0)) or bool(errors) or not drafted
                errors.clear()
    return failures


if __name__ == "__main__":
    raise SystemExit(main())

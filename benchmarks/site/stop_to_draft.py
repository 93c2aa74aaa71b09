"""Records a take through Chromium in real time, and times the wait from Stop to the editor.

    uv run python benchmarks/site/stop_to_draft.py TAKE [--baseline COMMAND] [--home DIR]

COMMAND is run afterwards on the same machine, and prints JSON with its "seconds" for the same take.
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path
from statistics import median, quantiles

import httpx
from playwright.sync_api import sync_playwright

scratch = tempfile.TemporaryDirectory()
os.environ["OPTIONOS_HOME"] = os.path.join(scratch.name, "data")
sys.path.insert(0, str(Path(__file__).parents[2]))

from optionos.startup import start_django  # noqa: E402

start_django()

from tests.browser.chromium import launch  # noqa: E402
from tests.browser.performing import microphone_for, perform  # noqa: E402
from tests.browser.recording import SHARED_TITLE  # noqa: E402
from tests.site import Site, signed_in  # noqa: E402


def watch_library(client: httpx.Client, waits: list[float], ended: threading.Event) -> None:
    while not ended.wait(2):
        waits.append(client.get("/").elapsed.total_seconds() * 1000)


parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
parser.add_argument("take", type=Path)
parser.add_argument("--baseline")
parser.add_argument("--home", type=Path, default=Path(os.environ["OPTIONOS_HOME"]), help="keep the guide here")
args = parser.parse_args()

microphone = Path(scratch.name) / "microphone.wav"
seconds = microphone_for(args.take, microphone)
with Site(args.home) as site, sync_playwright() as playwright:
    context = launch(playwright, microphone, SHARED_TITLE).new_context(base_url=site.url)
    context.request.get(site.link)
    waits, ended = [], threading.Event()
    threading.Thread(target=watch_library, args=[signed_in(site), waits, ended], daemon=True).start()
    recorder = perform(context, args.take, seconds)
    ended.set()
    stopped = time.perf_counter()
    recorder.stop()
    recorder.page.wait_for_url("**/guides/**", wait_until="domcontentloaded", timeout=600_000)
    figures = {"take_seconds": round(seconds), "stop_to_draft": round(time.perf_counter() - stopped, 2)}
    figures |= {
        "marks": recorder.page.locator(".label-row").count(),
        "words": recorder.page.locator(".word:not(.beyond)").count(),
    }
    figures |= {"library_ms_median": round(median(waits)), "library_ms_95th": round(quantiles(waits, n=20)[-1])}
if args.baseline:
    figures["baseline"] = json.loads(subprocess.check_output(shlex.split(args.baseline)).splitlines()[-1])["seconds"]
    figures["times_faster"] = round(figures["baseline"] / figures["stop_to_draft"], 1)
print(json.dumps(figures))

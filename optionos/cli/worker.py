import argparse
import os
import sys

from optionos.errors import UserError
from optionos.startup import start_django


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "It needs the server's REDIS_URL, DATABASE_URL and data folder."


def run(args: argparse.Namespace) -> None:
    if not os.environ.get("REDIS_URL"):
        raise UserError("REDIS_URL is not set. Without Redis, `optionos serve` does the work itself.")
    start_django()

    from optionos.jobs.worker import start_worker, until_stopped

    def work() -> None:
        start_worker().join()
        raise UserError("The worker gave up, for the reason above. Check REDIS_URL.")

    print("The worker is running. Ctrl-C stops it.", file=sys.stderr)
    until_stopped(work)

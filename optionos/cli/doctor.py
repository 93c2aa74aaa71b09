import argparse
import json

from optionos.harness.repository import root_of
from optionos.harness.wiring import options
from optionos.harness.wiring.doctor import examine
from optionos.harness.wiring.findings import FAIL, WARN


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_arguments(parser, "all that are installed", writes=False)


def run(args: argparse.Namespace) -> int:
    findings = examine(root_of(args), options.chosen(args))
    failed, warned = (sum(finding.status == status for finding in findings) for status in (FAIL, WARN))
    if args.json:
        print(json.dumps({"ok": not failed, "checks": [finding._asdict() for finding in findings]}))
    else:
        for finding in findings:
            print(
                f"{finding.status:<4}  {finding.subject}: {finding.text}" + (finding.fix and f"\n      {finding.fix}")
            )
        print(f"\n{failed} to fix, {warned} to look at." if failed or warned else "\nAll is well.")
    return 1 if failed else 0

import argparse
import json
import sys
from pathlib import Path

from optionos.startup import start_django


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("slug", metavar="SLUG")
    parser.add_argument("--format", choices=["site"], default="site", help="site: a folder that needs no server")
    parser.add_argument("--out", type=Path, required=True, metavar="PATH")
    parser.add_argument("--draft", action="store_true", help="write the draft even if a revision is published")
    parser.add_argument("--json", action="store_true", help="print the page's path and the revision's number")


def run(args: argparse.Namespace) -> None:
    start_django()

    from guides.access import guide_named
    from guides.exporting import export_site

    guide = guide_named(args.slug)
    revision = None if args.draft else guide.published
    index = export_site(guide, revision, args.out)
    if revision and guide.has_unpublished_changes:
        print(f"This is revision {revision.number}. The draft has changed since: add --draft for it.", file=sys.stderr)
    print(json.dumps({"page": str(index), "revision": revision and revision.number}) if args.json else index)

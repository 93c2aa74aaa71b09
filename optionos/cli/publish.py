import argparse
import json

from optionos.startup import start_django


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("slug", metavar="SLUG")
    parser.add_argument(
        "--audio", action=argparse.BooleanOptionalAction, help="publish the speech or not; the guide keeps the choice"
    )
    parser.add_argument("--json", action="store_true", help="print the address and the revision's number")


def run(args: argparse.Namespace) -> None:
    start_django()

    from guides.access import guide_named, published_revision
    from guides.publishing import publish_soon
    from optionos.address import site_address
    from optionos.jobs.waiting import wait_for

    guide = guide_named(args.slug)
    guide.correct(slug=guide.slug, with_audio=guide.with_audio if args.audio is None else args.audio)
    wait_for(publish_soon(guide))
    address, revision = site_address(guide.get_absolute_url()), published_revision(guide.slug)
    print(json.dumps({"address": address, "revision": revision.number}) if args.json else address)

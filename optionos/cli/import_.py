import argparse
import json
import sys
from pathlib import Path

from annotations.narration.languages import LANGUAGES
from optionos.errors import UserError
from optionos.startup import start_django


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", type=Path, metavar="PATH", help="a folder that holds take.json")
    parser.add_argument("--language", default="", metavar="CODE", help="the spoken language (default: detect it)")
    parser.add_argument("--json", action="store_true", help="print the slug, the title and the editor's address")


def run(args: argparse.Namespace) -> None:
    language = args.language.lower()
    if language and language not in LANGUAGES:
        raise UserError(f"{args.language} is no language that Whisper knows. Give a code such as en, tr or ja.")
    start_django()

    from django.urls import reverse

    from annotations.capture import finish
    from annotations.importing import import_take
    from guides.models import Guide
    from optionos.accounts.links import the_owner
    from optionos.address import site_address
    from optionos.jobs.waiting import wait_for

    recording = import_take(args.path, the_owner(), language)
    try:
        wait_for(finish(recording))
    except UserError as error:
        raise UserError(f"{error} The recording is kept: retry it in `optionos serve`.") from error
    guide = Guide.objects.get(recording=recording)
    guide.correct(slug=guide.slug)  # a script now relies on it
    if not recording.words.exists():
        print("No speech was heard, so the draft has no words.", file=sys.stderr)
    editor = site_address(reverse("editor", args=[guide.pk]))
    print(json.dumps({"slug": guide.slug, "title": guide.title, "editor": editor}) if args.json else guide.slug)

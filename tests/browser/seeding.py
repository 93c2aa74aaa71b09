"""Puts a guide with known words into a running site, without the speech model."""

import json
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace


def seed_guide(site, published=False):
    command = [sys.executable, "-m", "tests.browser.seeding", *(["published"] if published else [])]
    printed = subprocess.check_output(command, env=site.environment, cwd=Path(__file__).parents[2])
    return SimpleNamespace(**json.loads(printed))


if __name__ == "__main__":
    from optionos.startup import start_django

    start_django()

    from annotations.models import Mark
    from guides.publishing import publish_soon
    from optionos.jobs.waiting import wait_for
    from tests.builders import make_guide

    guide = make_guide()
    guide.correct(slug=guide.slug)
    guide.recording.words.filter(text__in=["slow", "today."]).update(doubtful=True)
    Mark.objects.filter(screen__recording=guide.recording, screen_text="3 queries").update(doubtful=True)
    if "published" in sys.argv:
        wait_for(publish_soon(guide))
    print(json.dumps({"editor": f"/guides/{guide.pk}/", "address": guide.get_absolute_url(), "slug": guide.slug}))

"""Makes runs from the transcript builders' logs."""

import base64
from datetime import UTC, datetime, timedelta
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

from optionos.accounts.links import the_owner
from optionos.runs.importing import import_transcript
from tests.optionos.harness.transcripts.builders import ClaudeLog, new_id


def make_run(log=None, owner=None):
    """A run whose original file is already gone."""
    log = log or ClaudeLog(new_id()).user("Fix the slow orders page").shell("pytest", "1 passed").agent("It is fixed.")
    with TemporaryDirectory() as folder:
        return import_transcript(log.write(Path(folder, "session.jsonl")), owner or the_owner()).run


def dated(log, seconds_ago=0):
    for record in log.records:
        record["timestamp"] = (datetime.now(UTC) - timedelta(seconds=seconds_ago)).isoformat()
    return log


def png(width=4):
    Image.new("RGB", (width, 4), "teal").save(data := BytesIO(), "PNG")
    return base64.b64encode(data.getvalue()).decode()


def image_block(data):
    return {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": data}}

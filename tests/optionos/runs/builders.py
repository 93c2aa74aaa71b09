"""Makes runs from the transcript builders' logs."""

from pathlib import Path
from tempfile import TemporaryDirectory

from optionos.accounts.links import the_owner
from optionos.runs.importing import import_transcript
from tests.optionos.harness.transcripts.builders import ClaudeLog, new_id


def make_run(log=None, owner=None):
    """A run whose original file is already gone."""
    log = log or ClaudeLog(new_id()).user("Fix the slow orders page").shell("pytest", "1 passed").agent("It is fixed.")
    with TemporaryDirectory() as folder:
        return import_transcript(log.write(Path(folder, "session.jsonl")), owner or the_owner()).run

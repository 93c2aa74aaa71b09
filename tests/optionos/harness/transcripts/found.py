"""Shorthands for what a reader finds in a file."""

from optionos.harness.transcripts import events as ev
from optionos.harness.transcripts.reading import open_transcript


def live(path, kind):
    transcript = open_transcript(path)
    found = [event for event in transcript.events() if isinstance(event, kind)]
    return [event for event in found if transcript.is_live(event.line)]


def texts(path, kind=ev.Human):
    return [event.text for event in live(path, kind)]


def said(path):
    return [(event.text, event.via) for event in live(path, ev.Human)]


def changes(path):
    return [(event.action, event.path) for event in live(path, ev.FileChange)]

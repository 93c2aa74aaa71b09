"""Transcripts of coding agents, read into one event model. Start at `reading.open_transcript`."""

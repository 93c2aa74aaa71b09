"""Excerpts of runs for guides, whole evidence pages, and checking both against the transcript."""

"""Putting the harness into a repository, taking it out again, and checking it."""

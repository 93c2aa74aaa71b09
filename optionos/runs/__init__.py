"""Agent runs: imported, followed, read and searched. Start at `importing`, `entries` and `urls`."""

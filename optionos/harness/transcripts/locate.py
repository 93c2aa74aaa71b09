"""Finds transcripts: a subagent's, and those that the clients keep."""

import os
from pathlib import Path


def agent_transcript(path: Path, agent_id: str | None) -> Path:
    """The agent's own file, given its own or its parent's. Where it has none, a path that does not exist."""
    if not agent_id or (agent_id in path.name and path.name.startswith(("agent-", "rollout-"))):
        return path
    name = f"agent-{agent_id}.jsonl".replace("/", "_").replace("\\", "_")
    if path.name.startswith("rollout-"):
        from optionos.harness.transcripts.codex.rollouts import rollouts

        return max(rollouts(path, agent_id), key=lambda found: found.name, default=path.parent / name)
    folder = path.parent if path.parent.name == "subagents" else path.parent / path.stem / "subagents"
    for candidate in (folder / name, path.parent / name):
        if candidate.is_file():
            return candidate
    return next((nested for nested in folder.rglob("agent-*.jsonl") if nested.name == name), folder / name)


def subagent_files(path: Path) -> list[Path]:
    """Those that Claude Code or Cursor keeps in a folder of the session's own."""
    folders = [path.parent / path.stem / "subagents"]
    folders += [path.parent / "subagents"] if path.parent.name == path.stem else []
    return sorted(found for folder in folders for found in folder.rglob("*.jsonl"))


def client_folders() -> dict[Path, str]:
    """Where the clients keep their sessions, each with a pattern for the files. Nothing is read to answer this."""

    def home(variable: str, usual: str) -> Path:
        return Path(os.environ.get(variable) or Path.home() / usual)

    return {
        home("CLAUDE_CONFIG_DIR", ".claude") / "projects": "**/*.jsonl",
        home("CODEX_HOME", ".codex") / "sessions": "**/rollout-*.jsonl*",
        home("CODEX_HOME", ".codex") / "archived_sessions": "rollout-*.jsonl*",
        home("GEMINI_CLI_HOME", "") / ".gemini" / "tmp": "*/chats/**/*.json*",
        Path.home() / ".cursor" / "projects": "*/agent-transcripts/**/*.jsonl",
    }

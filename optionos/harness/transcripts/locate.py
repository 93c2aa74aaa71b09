"""Finds the transcript of a subagent."""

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

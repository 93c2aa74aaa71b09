"""Running a client's installed hooks, as the client would, on a made-up session."""

import json
import os
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from optionos.errors import UserError
from optionos.harness import files
from optionos.harness.agents import PRIVATE, Agent
from optionos.harness.cap import OPENING
from optionos.harness.clients.base import HOOK_SECONDS, Client, Json
from optionos.harness.wiring import settings
from optionos.harness.wiring.launcher import Home

WORDS = "Keep this sample message"
STEP = "Keep this sample step"
# Readers know a transcript by its content, so one format serves every client.
TRANSCRIPT = {"type": "user", "uuid": "1", "sessionId": "sample", "message": {"role": "user", "content": WORDS}}


def installed_commands(client: Client, root: Path, home: Home, event: str) -> list[str]:
    if not client.settings:
        return [f"{home.command()} hook {client.name}"]
    path = home.settings(client, root)
    hooks = settings.described(settings.parse(files.read_exact(path), path))
    return [hook["command"] for name, _, hook in hooks if name == event]


def run(command: str, fields: Json, root: Path) -> str:
    """With the system's bare PATH, as under a client that was started from the desktop."""
    environment = {**os.environ, "PATH": f"{os.defpath}:/usr/local/bin:/opt/homebrew/bin"}
    for name in ("CLAUDE_ENV_FILE", "CLAUDE_PROJECT_DIR", "GEMINI_PROJECT_DIR"):  # an agent may be running doctor
        environment.pop(name, None)
    try:
        done = subprocess.run(
            command,
            shell=True,
            cwd=root,
            env=environment,
            input=json.dumps(fields),
            capture_output=True,
            encoding="utf-8",
            timeout=HOOK_SECONDS,
        )
        reply = json.loads(done.stdout or "{}")
    except (subprocess.TimeoutExpired, ValueError) as error:
        raise UserError(f"it gave no valid reply ({error})") from None
    if done.returncode or "systemMessage" in reply or "user_message" in reply:
        raise UserError("".join(done.stderr.strip().splitlines()[-1:]) or f"it ended with status {done.returncode}")
    return str(reply.get("additional_context") or settings.at(reply, ["hookSpecificOutput", "additionalContext"]) or "")


def try_hooks(client: Client, root: Path, home: Home) -> None:
    """Raises UserError unless the reply to a compaction holds the sample's step and words, once."""
    event = {"cursor": "sessionStart"}.get(client.name, "SessionStart")
    agent = Agent(root, f"doctor-{os.urandom(6).hex()}")
    first_use = not (root / PRIVATE).exists()
    try:
        with agent.editing() as state:
            state["steps"] = [{"text": STEP, "status": "pending"}]
        with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(4) as pool:
            transcript = Path(folder, "sample.jsonl")
            transcript.write_text(json.dumps(TRANSCRIPT) + "\n")
            fields = {"hook_event_name": event, "source": "compact", "session_id": agent.id, "cwd": str(root)}
            fields["transcript_path"] = str(transcript)
            commands = installed_commands(client, root, home, event)
            context = "".join(pool.map(lambda command: run(command, fields, root), commands))
    finally:
        agent.forget()
        if first_use:
            with suppress(OSError):  # a real agent has started meanwhile
                agent.file.parent.rmdir()
                for name in (".gitignore", "pruned"):
                    (root / PRIVATE / name).unlink(missing_ok=True)
                (root / PRIVATE).rmdir()
    if [context.count(text) for text in (OPENING, WORDS, STEP)] != [1, 1, 1]:
        raise UserError(
            "its reply does not hold the sample's conversation and stepper" if context else "it gave no reply"
        )

"""A repository with rules, driven through the real command line with nothing of this machine in its environment."""

import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from optionos.harness.wiring import settings

REQUIRED_BODY = "Never push to the release branch."
SCHEMA_BODY = "Write the migration in the same commit."
BACKUPS_BODY = "Dump the database first."
STYLE_BODY = "Name things for what they hold."
RULES = f"""\
## [#rule:branches] [tested] [required] Always
{REQUIRED_BODY}

## [#rule:migrations] [tested] [optional] [@schema] Before changing a model
{SCHEMA_BODY} See [#rule:backups].

## [#rule:backups] [tested] [optional] Before touching data
{BACKUPS_BODY}

## [#rule:style] [untested] [optional] When naming
{STYLE_BODY}
"""
SETTINGS = {
    "claude": ".claude/settings.local.json",
    "codex": ".codex/hooks.json",
    "gemini": ".gemini/settings.json",
    "cursor": ".cursor/hooks.json",
}


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def snapshot(folder):
    """Every file and folder, but git's own bookkeeping."""
    paths = (path for path in folder.rglob("*") if path.name != "index")
    return {str(path.relative_to(folder)): path.read_bytes() if path.is_file() else None for path in paths}


def context(reply):
    return reply.get("hookSpecificOutput", {}).get("additionalContext", "")


class Project:
    def __init__(self, folder, git=True):
        self.root, self.home, self.bin = folder / "the repo", folder / "home", folder / "bin"
        write(self.root / ".context/rules/work.md", RULES)
        self.home.mkdir()
        self.bin.mkdir()
        for tool in ("git", "date"):
            (self.bin / tool).symlink_to(shutil.which(tool))
        self.env = {"HOME": str(self.home), "PATH": str(self.bin)}
        if git:
            self.git("init", "-q")

    def start(self, command, stdin="", cwd=None, **env):
        return subprocess.run(
            command,
            shell=isinstance(command, str),
            cwd=cwd or self.root,
            env=self.env | env,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
        )

    def git(self, *arguments, cwd=None):
        done = self.start(["git", "-c", "user.name=Test", "-c", "user.email=test@example.com", *arguments], cwd=cwd)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def attempt(self, *arguments, agent="one", **options):
        env = {"CLAUDE_CODE_SESSION_ID": agent} if agent else {}
        return self.start([sys.executable, "-m", "optionos", *map(str, arguments)], **env | options)

    def run(self, *arguments, **options):
        done = self.attempt(*arguments, **options)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--json", **options))

    def error(self, *arguments, **options):
        done = self.attempt(*arguments, **options)
        assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1), done.stderr
        return done.stderr

    def event(self, name, agent, fields):
        return json.dumps({"hook_event_name": name, "session_id": agent, "cwd": str(self.root), **fields}, default=str)

    def hook(self, client, name, agent="one", **fields):
        return json.loads(self.run("hook", client, stdin=self.event(name, agent, fields), agent=None) or "{}")

    def installed_hooks(self, client, name, agent="one", at=None, **fields):
        """Run what `install` wrote for an event, side by side as the client does. Gives the replies."""
        hooks = settings.described(json.loads((self.root / SETTINGS[client]).read_text()))
        commands = [hook["command"] for event, _, hook in hooks if event == name]
        with ThreadPoolExecutor(len(commands)) as pool:
            results = list(pool.map(lambda each: self.start(each, self.event(name, agent, fields), at), commands))
        assert [done.returncode for done in results] == [0] * len(commands)
        return [json.loads(done.stdout) for done in results if done.stdout]

"""Checks the caps of real transcripts against a second reading that shares no code with optionos.

    python -m benchmarks.cap.fidelity FOLDER [--budget CHARS]

It loads each file whole with `json`, lists what the human said and what was edited by the plainest rules, and then
reads what `optionos cap` prints. It exits with 1 if anything is lost, or is wrongly given to the human.
"""

import argparse
import json
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

OPTIONOS = Path(sys.executable).with_name("optionos")
ENTRY = re.compile(
    r"^<<<(human|parent|agent|tool|client|files|sessions|/optionos|cut \S+ [a-z ]+ messages?:).*>>>$", re.M
)


def load(path):
    text, records, at = path.read_text("utf-8"), [], 0
    while start := re.compile(r"\S").search(text, at):
        record, at = json.JSONDecoder().raw_decode(text, start.start())
        records.append(record)
    return records


def blocks(content):
    return [{"type": "text", "text": content}] if isinstance(content, str) else content or []


def typed(content):
    texts = [block.get("text", "") for block in blocks(content)]
    text = "\n".join(text for text in texts if text and not text.startswith("<ide_"))
    if name := text.startswith("<command-") and re.search("<command-name>(.*?)<", text):
        arguments = re.search("<command-args>(.+)</command-args>", text, re.S)
        return f"{name[1]} {arguments[1]}" if arguments else name[1]
    if text.startswith("<bash-input>"):
        return "!" + re.sub("</?bash-input>", "", text)
    return "" if text.startswith(("<", "[Request interrupted")) else text


def claude(records):
    """Walks the tree up from the last record, and plays the queue forward."""
    parents = {r["uuid"]: r.get("parentUuid") or r.get("logicalParentUuid") for r in records if "uuid" in r}
    live, at = set(), next(r["uuid"] for r in reversed(records) if r["type"] in ("user", "assistant"))
    while at in parents and at not in live:
        live.add(at)
        at = parents[at]
    said, edited, queue, calls = [], set(), [], {}
    for r in records:
        content = r.get("message", {}).get("content")
        if r.get("operation") == "enqueue":
            queue.append(typed(r.get("content")))
        elif r.get("operation") and queue and (text := queue.pop(0)) and r["operation"] == "remove":
            said.append(text)
        elif (
            r["type"] == "user"
            and r["uuid"] in live
            and not any(map(r.get, ("isMeta", "isCompactSummary", "isSidechain")))
        ):
            said.append(typed(content))
        for block in blocks(content):
            if block["type"] == "tool_use" and block["name"] in ("Edit", "MultiEdit", "Write"):
                calls[block["id"]] = block["input"]["file_path"]
            elif block.get("is_error"):
                said += re.findall(r"(?s)(?:the user said:|reason for the rejection:)(.*)", str(block["content"]))
            elif block.get("tool_use_id") in calls:
                edited.add(calls[block["tool_use_id"]])
        if isinstance(r.get("toolUseResult"), dict):
            said += r["toolUseResult"].get("answers", {}).values()
    return said + queue, edited


def codex(records):
    """Takes the human from the model's side of the record, where the cap takes it from the user's."""
    said, edited, patches, inherited = [], set(), {}, True
    for payload in (record["payload"] for record in records):
        output = str(payload.get("output"))
        inherited &= not output.startswith("You are the newly spawned agent")
        if payload.get("role") == "user" and inherited:
            text = "".join(block.get("text", "") for block in payload["content"])
            said += [] if text.startswith(("<", "# AGENTS.md")) else [text]
        elif payload.get("name") == "apply_patch":
            patches[payload["call_id"]] = re.findall(r"(?m)^\*\*\* (?:\w+ File|Move to): (.*)", payload["input"])
        elif "Success. Updated" in output:
            edited.update(patches.get(payload["call_id"], ()))
        elif payload.get("success"):
            edited.update(payload.get("changes", ()))
    return said, edited


def document(messages):
    said, edited = [], set()
    for message in messages:
        if message.get("type") == "user":
            said.append(message["content"])
        for call in message.get("toolCalls", ()):
            if call["name"] in ("write_file", "replace") and call["status"] == "success":
                edited.add(call["args"]["file_path"])
        for part in message.get("parts", ()):
            if message["info"]["role"] == "user" and "text" in part and not part.get("synthetic"):
                said.append(part["text"])
            elif part.get("tool") in ("edit", "write") and part["state"]["status"] == "completed":
                edited.add(part["state"]["input"]["filePath"])
    return said, edited


def cap(path, *options):
    return subprocess.run([OPTIONOS, "cap", path, *options], check=True, capture_output=True).stdout.decode()


def check(path, budget):
    records = load(path)
    first = records[0]
    said, edited = (
        document(first["messages"]) if "messages" in first else (codex if "payload" in first else claude)(records)
    )
    said = Counter(text.strip() for text in said if text.strip())
    text = cap(path, "--budget", str(budget))
    pieces = ENTRY.split(text)
    entries = [(label, body.strip()) for label, body in zip(pieces[1::2], pieces[2::2], strict=True)]
    shown = Counter(body for label, body in entries if label == "human")
    files = "".join(body for label, body in entries if label == "files")
    fetched = "".join(cap(path, "--show", ref) for ref in set(re.findall(r"(?m)^<<<cut .*--show (\S+)", text)))
    for command in [body for body in said if re.fullmatch(r"/(exit|ide|model|skills)", body)]:
        del said[command]  # these act on the client alone
    absent, paths_absent = said - shown, [edit for edit in edited if edit not in files]
    lost = [body for body in [*absent, *paths_absent] if body not in fetched]
    wrong = [body for body in (shown - said).elements() if "<<<cut " not in body]
    for body in lost + wrong:
        print(f"{path}: {'lost' if body in lost else 'not the human'}: {body[:100]!r}", file=sys.stderr)
    faults = len(lost) + (len(text) > budget + 1) + (text != cap(path, "--budget", str(budget)))
    return [said.total(), (said - absent).total(), len(edited), len(edited) - len(paths_absent), faults, len(wrong)]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--budget", type=int, default=48_000)
    args = parser.parse_args()
    paths = sorted(path for path in args.folder.rglob("*.json*") if not path.name.endswith(".meta.json"))
    rows = {str(path.relative_to(args.folder)): check(path, args.budget) for path in paths}
    rows["all"] = [sum(column) for column in zip(*rows.values(), strict=True)]
    print("| Transcript | Human messages | Verbatim | Edited paths | Listed | Lost | Wrongly human |")
    print("| --- " * 7 + "|")
    for name, row in rows.items():
        print("|", " | ".join(map(str, [name, *row])), "|")
    sys.exit(any(rows["all"][-2:]))


if __name__ == "__main__":
    main()

"""Times `optionos narrate` on a folder of takes and scores it, beside a baseline in the same run.

The scorer is a script with `score(takes, results)`, `plain(text)` and `overlap(a, b)`. The baseline is a script
that takes TAKES and RESULTS, and prints its seconds as JSON. A take's truth.json holds its right answer.
"""

import argparse
import json
import resource
import runpy
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import jiwer

HESITATIONS = {"um", "uh", "ah", "er"}


def pairs(takes: Path, results: Path) -> list[tuple[dict, dict]]:
    files = sorted(results.glob("take-*.json"))
    return [(json.loads((takes / f.stem / "truth.json").read_bytes()), json.loads(f.read_bytes())) for f in files]


def accuracy(scorer: dict, takes: Path, results: Path) -> dict:
    found = pairs(takes, results)
    if any(truth["marks"] for truth, _ in found):
        return scorer["score"](takes, results)
    said = [scorer["plain"](" ".join(phrase["text"] for phrase in truth["phrases"])) for truth, _ in found]
    heard = [scorer["plain"](" ".join(word["text"] for word in result["words"])) for _, result in found]
    return {"takes": len(found), "word_error_rate": round(jiwer.wer(said, heard), 4)}


def wrong_words(scorer: dict, truth: dict, words: list[dict]) -> list[set[int]]:
    """Each run of misheard words. Figures for number words, and hesitations, are no mistakes to an editor."""
    pieces = [(index, piece) for index, word in enumerate(words) for piece in scorer["plain"](word["text"]).split()]
    said = scorer["plain"](" ".join(phrase["text"] for phrase in truth["phrases"]))
    runs: list[set[int]] = [set()]
    for chunk in jiwer.process_words(said, " ".join(piece for _, piece in pieces)).alignments[0]:
        if chunk.type == "equal":
            runs.append(set())
        else:
            heard = pieces[chunk.hyp_start_idx : chunk.hyp_end_idx]
            runs[-1] |= {index for index, piece in heard if not piece.isdigit() and piece not in HESITATIONS}
    return [run for run in runs if run]


def doubts(scorer: dict, takes: Path, results: Path) -> dict:
    count: Counter[str] = Counter()
    for truth, result in pairs(takes, results):
        flagged = {index for index, word in enumerate(result["words"]) if word["doubtful"]}
        runs = wrong_words(scorer, truth, result["words"])
        count.update(words=len(result["words"]), word_mistakes=len(runs), word_flags=len(flagged))
        count.update(word_mistakes_flagged=sum(bool(run & flagged) for run in runs))
        count.update(word_flags_false=len(flagged.difference(*runs)))
        for tie in result["marks"] if truth["marks"] else ():
            if link := truth["marks"].get(tie["id"]):
                right = (
                    bool(tie["speech"]) and scorer["overlap"](tie["speech"], truth["phrases"][link["phrase"]]) >= 0.5
                )
            else:
                right = not tie["speech"]
                count.update(unspoken_marks=1, unspoken_marks_right=int(right))
            count.update(tie_mistakes=int(not right), tie_mistakes_flagged=int(tie["doubtful"] and not right))
            count.update(tie_flags=int(tie["doubtful"]), tie_flags_false=int(tie["doubtful"] and right))
    return dict(count)


def narrate(takes: Path, results: Path) -> dict:
    began = time.perf_counter()
    command = [sys.executable, "-m", "optionos", "narrate", *sorted(takes.glob("take-*")), "--out", results]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return {
        "seconds": round(time.perf_counter() - began, 1),
        "cpu_seconds": round(usage.ru_utime + usage.ru_stime, 1),
        "peak_mib": usage.ru_maxrss // 1024,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("takes", type=Path)
    parser.add_argument("--scorer", required=True)
    parser.add_argument("--baseline")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the results here")
    args = parser.parse_args()
    scorer = runpy.run_path(args.scorer)
    with tempfile.TemporaryDirectory() as scratch:
        ours, theirs = (args.keep or Path(scratch)) / "optionos", (args.keep or Path(scratch)) / "baseline"
        report = {"optionos": narrate(args.takes, ours) | accuracy(scorer, args.takes, ours)}
        report["doubts"] = doubts(scorer, args.takes, ours)
        if args.baseline:
            printed = subprocess.check_output([sys.executable, args.baseline, args.takes, theirs])
            report["baseline"] = json.loads(printed) | accuracy(scorer, args.takes, theirs)
            report["times_as_fast"] = round(report["baseline"]["seconds"] / report["optionos"]["seconds"], 2)
    print(json.dumps(report))


if __name__ == "__main__":
    main()

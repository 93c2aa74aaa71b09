"""Makes hard takes with a known right answer. Needs piper-tts, playwright, chromium and ffmpeg.

A scenes file has these lines:

    = STYLE TITLE        a screen in small type, among lines of clutter (styles: terminal, editor, page)
    = file NAME          a screenshot in the folder given with --screens
    | TEXT               a line of the screen; <<a text>> is the region named a
    @ a X,Y,W,H          a region of a screenshot
    > a,b SPEECH         a phrase and the regions marked for it ("-" for none)
    ? a                  a mark that is never spoken of

In speech, {written|spoken} is a term whose spelling only the screen shows, and {|um} a sound that is no word.
Strokes are early, late or out of order at random. Half the screens appear only with their first stroke, as when
drawing freezes a frame, and some appear while the last one's speech runs on.
"""

import argparse
import html
import random
import re
import shutil
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from playwright.sync_api import Page, sync_playwright
from studio import VOICES, Track

STYLES = {
    "terminal": "background:#101418;color:#b9c2cc;font:14px/1.35 'DejaVu Sans Mono'",
    "editor": "background:#fff;color:#30343c;font:13px/1.5 'JetBrains Mono'",
    "page": "background:#f4f5f7;color:#222;font:14px/1.9 Inter",
}
CLUTTER = "load save user cache item batch queue token route parse frame index event store retry limit".split()  # noqa: SIM905
REGION = re.compile(r"&lt;&lt;(\w) (.+?)&gt;&gt;")
TERM = re.compile(r"\{(.*?)\|(.+?)\}")
SCENES_PER_TAKE = 4
Area = tuple[float, ...]


@dataclass
class Scene:
    style: str
    title: str
    lines: list[str] = field(default_factory=list)
    regions: dict[str, Area] = field(default_factory=dict)
    script: list[tuple[list[str], str]] = field(default_factory=list)


def read_scenes(file: Path) -> list[Scene]:
    scenes: list[Scene] = []
    for line in file.read_text("utf-8").splitlines():
        sign, (name, _, rest) = line[:1], line[2:].partition(" ")
        if sign == "=":
            scenes.append(Scene(name, rest))
        elif sign == "|":
            scenes[-1].lines.append(line[2:])
        elif sign == "@":
            scenes[-1].regions[name] = tuple(map(float, rest.split(",")))
        elif sign in (">", "?"):
            scenes[-1].script.append(([] if name == "-" else name.split(","), rest))
    return scenes


def photograph(page: Page, scene: Scene, file: Path, rng: random.Random) -> dict[str, Area]:
    def clutter(count: int) -> list[str]:
        form = "{}_{} = {}.{}({}, {})" if scene.style == "editor" else "{} {}: {} {} {} {}"
        return [form.format(*rng.sample(CLUTTER, 5), rng.randrange(900)) for _ in range(count)]

    text = REGION.sub(r"<span id=\1>\2</span>", html.escape("\n".join(clutter(8) + scene.lines + clutter(12))))
    side = "\n".join(f"{name}_{rng.choice(CLUTTER)}.py" for name in CLUTTER)
    page.set_content(
        f'<body style="margin:0;white-space:pre;{STYLES[scene.style]}"><div style="padding:6px 20px;background:#8882">'
        f'{scene.title}</div><div style="display:flex;gap:90px;padding:20px"><div>{side}</div><div>{text}</div></div>'
    )
    page.screenshot(path=file)
    names = {name for names, _ in scene.script for name in names}
    return {name: tuple(page.locator(f"#{name}").bounding_box().values()) for name in names}


def stroke(area: Area, rng: random.Random) -> dict[str, object]:
    x, y, width, height = area
    if rng.random() < 0.3:
        tip = [round(x + width * rng.uniform(0.2, 0.9)), round(y + height * rng.uniform(0.4, 1.0))]
        return {"kind": "arrow", "from": [tip[0] + rng.randint(60, 220), tip[1] + rng.randint(-20, 110)], "to": tip}
    x0, y0, x1, y1 = x - rng.uniform(-2, 10), y - rng.uniform(-2, 6), x + rng.uniform(-2, 10), y + rng.uniform(-2, 6)
    return {"kind": "box", "rect": [round(side) for side in (x0, y0, x1 + width - x0, y1 + height - y0)]}


def intended_time(phrase: dict, rng: random.Random) -> float:
    return rng.choices(
        [
            rng.uniform(phrase["start"] - 0.2, phrase["end"]),
            phrase["start"] - 0.7 - min(rng.expovariate(0.9), 3.5),
            phrase["end"] + min(rng.expovariate(1.6), 2.0),
        ],
        [55, 30, 15],
    )[0]


def speak_scene(track: Track, scene: Scene, rng: random.Random) -> list[tuple[float, str, int | None]]:
    """When the speaker means to draw each region, and the number of its phrase."""
    strokes: list[tuple[float, str, int | None]] = []
    for names, speech in scene.script:
        if not speech:
            strokes.append((track.now + rng.uniform(0.3, 1.0), names[0], None))
            track.wait(rng.uniform(1.5, 4))
            continue
        terms = [written for written, _ in TERM.findall(speech) if written]
        phrase = track.say(TERM.sub(r"\2", speech), " ".join(TERM.sub(r"\1", speech).split()), terms)
        times = sorted(intended_time(phrase, rng) for _ in names)
        strokes += [(time, name, len(track.phrases) - 1) for time, name in zip(times, names, strict=True)]
        track.wait(rng.uniform(0.08, 0.35) if speech.endswith(",") else 0.15 + min(rng.expovariate(1.8), 3))
    if rng.random() < 0.35:  # the hand falls behind, and one mark is drawn after the next one
        late = rng.randrange(len(strokes) - 1)
        strokes[late] = (strokes[late + 1][0] + 0.1, *strokes[late][1:])
    return sorted(strokes, key=lambda stroke: stroke[0])


def make_take(page: Page, scenes: list[Scene], voice: str, real: Path, out: Path, rng: random.Random) -> None:
    out.mkdir(parents=True, exist_ok=True)
    track, screens, marks, links = Track(voice, rng.uniform(0.75, 0.95)), [], [], {}
    hand_free = 0.0
    for number, scene in enumerate(scenes, 1):
        file = out / f"screen-{number}.png"
        if scene.style == "file":
            shutil.copyfile(real / scene.title, file)
        regions = scene.regions or photograph(page, scene, file, rng)
        appeared = max(track.now - rng.choice([0, 0, 1.5]), hand_free)
        hand_free, first = appeared + 0.1, len(marks)
        track.wait(rng.uniform(0.1, 1.5))
        for intended, region, phrase in speak_scene(track, scene, rng):
            name, start = f"m{len(marks) + 1}", max(intended, hand_free)
            end = start + rng.uniform(0.3, 1.2)
            hand_free = end + 0.25
            times = {"start": round(start, 2), "end": round(end, 2)}
            marks.append({"id": name, "screen": file.name, **stroke(regions[region], rng), **times})
            if phrase is not None:
                links[name] = {"phrase": phrase}
        screens.append({"file": file.name, "at": rng.choice([round(appeared, 2), marks[first]["start"]])})
        track.wait(hand_free - track.now)
    track.wait(1)
    assert all(a["at"] < b["at"] for a, b in pairwise(screens))
    track.write(out, {"screens": screens, "marks": marks}, links, noise=rng.uniform(0.003, 0.012))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("scenes", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--screens", type=Path, help="without it, scenes over screenshots are left out")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=2, help="how often each scene is spoken")
    args = parser.parse_args()
    scenes = [scene for scene in read_scenes(args.scenes) if args.screens or scene.style != "file"]
    rng, groups = random.Random(args.seed), []
    for _ in range(args.rounds):
        rng.shuffle(scenes)
        groups += [scenes[first : first + SCENES_PER_TAKE] for first in range(0, len(scenes), SCENES_PER_TAKE)]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1920, "height": 1080})
        for number, group in enumerate(groups):
            voice = list(VOICES)[number % len(VOICES)]
            make_take(page, group, voice, args.screens, args.out / f"take-{number + 1:02}", rng)


if __name__ == "__main__":
    main()

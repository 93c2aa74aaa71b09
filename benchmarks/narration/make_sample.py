"""Makes the sample take that ships in annotations/sample. Needs piper-tts, playwright, Pillow, chromium and ffmpeg."""

import argparse
import shutil
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright
from studio import Track

STYLE = """
* { box-sizing: border-box; margin: 0 }
body { font: 19px/1.5 Inter, sans-serif; color: #1e2533; background: #f6f7f9; height: 810px; overflow: hidden }
nav { display: flex; gap: 36px; padding: 16px 48px; background: #fff; border-bottom: 1px solid #e1e4ea; color: #5b6474 }
nav b { color: #1e2533 }
.page { display: grid; grid-template-columns: 1fr 560px; height: 100% }
main { padding: 34px 48px }
h1 { font-size: 36px; margin-bottom: 20px }
table { width: 100%; border-collapse: collapse; background: #fff; outline: 1px solid #e1e4ea; border-radius: 10px }
th, td { text-align: left; padding: 14px 22px; border-bottom: 1px solid #eceef2 }
th { color: #5b6474; font-weight: 500 }
td:last-child, th:last-child { text-align: right }
aside { background: #1b2130; color: #aab3c5; padding: 40px 48px }
.figure { font-size: 26px; font-weight: 650; color: #ffb4a2; margin: 2px 0 36px }
.fast .figure { color: #8fe3b4 }
.query { font: 17px/1.7 'JetBrains Mono', monospace; color: #dfe5f1; background: #262e42; border-radius: 8px;
  padding: 16px 20px; margin: 12px 0 18px; white-space: pre }
.query i { font: 17px/2 Inter, sans-serif; color: #aab3c5 }
.editor { display: grid; grid-template-columns: 270px 1fr; height: 100%; background: #1b2130; color: #dfe5f1 }
.files { background: #151a26; color: #8d97ab; padding: 26px 34px; white-space: pre; line-height: 2.1 }
.files b { color: #fff; font-weight: 500 }
h2 { font-size: 34px; font-weight: 550; padding: 24px 48px; border-bottom: 1px solid #2c3448; margin-bottom: 26px }
.line { font: 21px/2.05 'JetBrains Mono', monospace; white-space: pre; padding-left: 48px; min-height: 43px }
.added { background: #1d3a33 }
k { color: #c7a4ff } s { color: #8fe3b4; text-decoration: none } f { color: #86c1ff }
"""
CUSTOMERS = (
    "Harbour Books,Fern Bakery,Lantern Cycles,Juniper Tea,Northside Clinic,Maple Joinery,Tidewater Cafe,Atlas Print"
)
CODE = """<k>from</k> django.shortcuts <k>import</k> render
<k>from</k> shop.models <k>import</k> Order


<k>def</k> <f>order_list</f>(request):
    orders = (
        Order.objects
+        <span id=fix>.<f>select_related</f>(<s>"customer"</s>)</span>
        .order_by(<s>"-created"</s>)
    )
    <k>for</k> order <k>in</k> orders:
        order.buyer = <span id=loop>order.customer.name</span>
    <k>return</k> render(request, <s>"orders.html"</s>, {<s>"orders"</s>: orders})"""


def orders_page(mood: str, time: str, count: str, queries: list[tuple[str, str]]) -> str:
    rows = "".join(
        f"<tr><td>#{7431 - n}<td>{name}<td>{'Paid' if n % 3 else 'Shipped'}<td>€{48 + n * 137 % 400}.{n * 35 % 100:02}"
        for n, name in enumerate(CUSTOMERS.split(","))
    )
    listed = "".join(f"<div class=query>{sql}\n<i>{note}</i></div>" for sql, note in queries)
    return f"""<nav><b>Shop admin</b><span>Products</span><span>Customers</span><span>Reports</span></nav>
    <div class=page><main><h1>Open orders</h1><table><tr><th>Order<th>Customer<th>Status<th>Total{rows}</table></main>
    <aside class={mood}>Page time<div class=figure><span id=time>{time}</span></div>
    Database<div class=figure><span id=count>{count}</span></div>Slowest first{listed}</aside></div>"""


def editor_page() -> str:
    lines = "".join(
        f"<div class='line {'added' if line[:1] == '+' else ''}'>{line.removeprefix('+')}</div>"
        for line in CODE.splitlines()
    )
    files = "shop\n    admin.py\n    models.py\n    urls.py\n    <b>views.py</b>\ntemplates\n    orders.html\nmanage.py"
    return f"<div class=editor><div class=files>{files}</div><div><h2>shop/views.py</h2>{lines}</div></div>"


REPEATED = ("SELECT * FROM customer\nWHERE id = %s", "<span id=again>Repeated 2,411 times</span>")
LISTED = ("SELECT * FROM orders\nORDER BY created DESC", "Ran once")
JOINED = (
    "SELECT * FROM orders\nINNER JOIN customer\n  ON customer.id = customer_id\nORDER BY created DESC",
    "Ran once",
)
# Each phrase: its words, the element it is about, the mark's kind, and seconds from the phrase's start to the stroke.
SCENES = [
    (
        orders_page("slow", "6.8 seconds", "2,412 queries", [REPEATED, LISTED]),
        [
            ("Let me show you why our admin page was so slow.", "", "", 0),
            ("It takes almost seven seconds to load.", "time", "box", 0.4),
            ("Here you can see 2,412 queries, all for a single page.", "count", "box", 0.8),
            ("The same customer lookup is repeated for every row.", "again", "arrow", -0.6),
        ],
    ),
    (
        editor_page(),
        [
            ("This is the view behind that page.", "", "", 0),
            ("The loop goes back to the database for every customer.", "loop", "arrow", 0.6),
            ("With select_related we get them all at once.", "fix", "box", 0.3),
            ("So the fix takes just one line.", "", "", 0),
        ],
    ),
    (
        orders_page("fast", "0.2 seconds", "1 query", [JOINED]),
        [
            ("Here is the same page after the change.", "", "", 0),
            ("It loads in a fraction of a second.", "time", "box", -0.4),
            ("A single query does all the work.", "count", "box", 0.5),
            ("Always count your queries before you reach for a cache.", "", "", 0),
        ],
    ),
]


def shape(kind: str, area: dict[str, float]) -> dict[str, object]:
    x, y, width, height = (round(area[side]) for side in ("x", "y", "width", "height"))
    if kind == "box":
        return {"kind": "box", "rect": [x - 12, y - 5, width + 24, height + 10]}
    return {"kind": "arrow", "from": [x + width + 190, y - 50], "to": [x + width + 10, y + height // 2]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    out = parser.parse_args().out
    track, screens, marks, links = Track("ljspeech", 0.98), [], [], {}
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-lcd-text"])
        page = browser.new_page(viewport={"width": 1440, "height": 810})
        for number, (body, phrases) in enumerate(SCENES, 1):
            picture = out / f"screen-{number}.png"
            page.set_content(f"<!doctype html><style>{STYLE}</style>{body}")
            page.screenshot(path=picture)
            Image.open(picture).save(picture, optimize=True)
            screens.append({"file": picture.name, "at": track.now})
            track.wait(0.5)
            for text, element, kind, lead in phrases:
                spoken = text.replace("_", " ").replace("2,412", "two thousand four hundred twelve")
                start = track.say(spoken, text, [word for word in text.split() if "_" in word])["start"] + lead
                track.wait(0.55)
                if element:
                    name, area = f"m{len(marks) + 1}", page.locator(f"#{element}").bounding_box()
                    times = {"start": round(start, 2), "end": round(start + 0.7, 2)}
                    marks.append({"id": name, "screen": picture.name, **shape(kind, area), **times})
                    links[name] = {"phrase": len(track.phrases) - 1, "habit": "before" if lead < 0 else "during"}
    track.write(out, {"screens": screens, "marks": marks}, links)


if __name__ == "__main__":
    main()

"""A headed Chromium under a window manager, worked by a real pointer.

Playwright tells every page that it is visible and focused, so this speaks the DevTools protocol itself.
"""

import json
import os
import subprocess
from contextlib import ExitStack

from tests.browser.chromium import QUIET
from tests.needs import program
from tests.site import eventually

WIDTH, HEIGHT = 1280, 800
FLOATING = "documentPictureInPicture.window"


class Desktop(ExitStack):
    def open(self, folder):
        screen = f"{WIDTH}x{HEIGHT}x24"
        self.environment = dict(os.environ)
        xvfb = self.launch(program("Xvfb"), "-displayfd", "1", "-screen", "0", screen)
        self.environment["DISPLAY"] = f":{int(xvfb.stdout.readline())}"
        self.launch(program("openbox"), "--startup", f"touch {folder / 'managed'}")
        eventually((folder / "managed").exists)
        self.browser = self.launch(
            *["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >&2', "sh"],  # the protocol runs on descriptors 3 and 4
            program("chromium", "chromium-browser", "google-chrome"),
            *[*QUIET, "--no-sandbox", "--no-first-run", "--disable-gpu", "--test-type", "--start-maximized"],
            *["--ozone-platform=x11", "--remote-debugging-pipe", f"--user-data-dir={folder / 'profile'}"],
            *["--use-fake-device-for-media-stream", "--auto-accept-camera-and-microphone-capture"],
            *["--auto-select-screen-capture-source", "--password-store=basic", "about:blank"],
        )

    def launch(self, *command):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        process = self.enter_context(subprocess.Popen(command, env=self.environment, **pipes))
        self.callback(process.terminate)
        return process

    def ask(self, method, session=None, **params):
        message = {"id": 1, "method": method, "params": params} | ({"sessionId": session} if session else {})
        self.browser.stdin.write(json.dumps(message).encode() + b"\0")
        self.browser.stdin.flush()
        while True:
            reply = json.loads(b"".join(iter(self._next_byte, b"\0")))
            if "id" in reply:
                return reply.get("result", {})

    def _next_byte(self):
        byte = self.browser.stdout.read(1)
        assert byte, "the browser has gone"
        return byte

    def xdotool(self, *arguments):
        subprocess.run([program("xdotool"), *map(str, arguments)], env=self.environment, check=True)


class Tab:
    def __init__(self, desktop, url):
        self.desktop = desktop
        self.target = desktop.ask("Target.createTarget", url=url)["targetId"]
        self.session = desktop.ask("Target.attachToTarget", targetId=self.target, flatten=True)["sessionId"]

    def bring_to_front(self):
        self.desktop.ask("Target.activateTarget", targetId=self.target)

    def evaluate(self, expression):
        """None if it throws."""
        reply = self.desktop.ask("Runtime.evaluate", self.session, expression=expression, returnByValue=True)
        return reply.get("result", {}).get("value")

    def wait_for(self, expression):
        return eventually(lambda: self.evaluate(expression), 20)

    def place_of(self, selector, window):
        """Where on the display an element's middle is, once it is there to be used."""
        return self.wait_for(f"""(() => {{
            const {{ document, screenX, screenY, outerWidth, outerHeight, innerWidth, innerHeight }} = {window};
            const usable = (element) => element.checkVisibility() && !element.disabled;
            const box = [...document.querySelectorAll('{selector}')].find(usable).getBoundingClientRect();
            if ([...document.querySelectorAll("link[rel=stylesheet]")].some((link) => !link.sheet)) return null;
            const [left, top] = [screenX + (outerWidth - innerWidth) / 2, screenY + outerHeight - innerHeight];
            const middle = [left + box.x + box.width / 2, top + box.y + box.height / 2].map(Math.round);
            return Math.min(...middle) > 0 && middle;
        }})()""")

    def point_at(self, selector, window):
        """A window that has just opened is still moving, so keep trying until the pointer is on the element."""

        def hovering():
            x, y = self.place_of(selector, window)
            self.desktop.xdotool("mousemove", x - 1, y, "mousemove", x, y, "sleep", 0.15)
            arrived = self.evaluate(f"Boolean({window}.document.querySelector('{selector}:hover'))")
            return arrived and self.place_of(selector, window) == [x, y] and (x, y)

        return eventually(hovering, 20)

    def press(self, command, window="window"):
        self.point_at(f"[data-do={command}]", window)
        self.desktop.xdotool("click", 1)

    def draw(self, window="window"):
        x, y = self.point_at(".overlay", window)
        self.desktop.xdotool("mousedown", 1, "sleep", 0.2, "mousemove", x + 90, y + 60)
        self.desktop.xdotool("sleep", 0.2, "mouseup", 1)
        self.wait_for(f"{window}.document.querySelectorAll('.badge').length === 1")

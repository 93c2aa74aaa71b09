from tests.needs import program

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


def launch(playwright, microphone=None, share_title=None, args=()):
    """Chromium with real capture: `microphone` is a WAV file, `share_title` the tab that the picker chooses."""
    flags = [*QUIET, *args]
    if microphone:
        flags += ["--use-fake-device-for-media-stream", "--auto-accept-camera-and-microphone-capture"]
        flags += [f"--use-file-for-fake-audio-capture={microphone}%noloop"]
    if share_title:
        flags += [f"--auto-select-tab-capture-source-by-title={share_title}"]
    chromium = program("chromium", "chromium-browser", "google-chrome")
    return playwright.chromium.launch(executable_path=chromium, args=flags)

"""The site's address, for commands that print a link while the server runs elsewhere or not at all."""

from django.conf import settings

from optionos.storage import writing

DEFAULT_PORT = 8642


def remember_port(port: int) -> None:
    with writing(settings.DATA_HOME / "port") as partial:
        partial.write_text(str(port))


def site_address(path: str) -> str:
    file = settings.DATA_HOME / "port"
    port = file.read_text() if file.exists() else DEFAULT_PORT
    return (settings.SITE_URL or f"http://127.0.0.1:{port}") + path

"""optionOS installed outside the checkout."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.needs import missing, program
from tests.site import Site, signed_in

pytestmark = pytest.mark.packaging
CHECKOUT = Path(__file__).parent.parent


def uv(*arguments):
    subprocess.run([program("uv"), "--quiet", *arguments], check=True)


def wheel(folder):
    uv("build", CHECKOUT, "--out-dir", folder)  # by way of the source archive, so that is tried too
    return next(folder.glob("*.whl"))


def git_url(folder):
    if not ((CHECKOUT / ".git").exists() and shutil.which("git")):
        missing("a git checkout")
    return f"git+{CHECKOUT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_an_installed_copy_serves_its_pages_files_and_sample(tmp_path, source):
    environment = tmp_path / "environment"
    uv("venv", "--python", sys.executable, environment)
    uv("pip", "install", "--python", environment, source(tmp_path / "built"))
    for name in ("guides", "annotations"):  # a user's own modules, in the folder that the command is run from
        (tmp_path / f"{name}.py").write_text("raise SystemExit('shadowed')")

    with Site(tmp_path / "data", command=[environment / "bin" / "optionos"]) as site:
        browser = signed_in(site)
        assert browser.get("/healthz").text == "ok"
        files = set(re.findall(r'"(/static/[^"]+)"', browser.get("/").text + browser.get("/record/").text))
        assert len(files) > 4
        assert {browser.get(file).status_code for file in files} == {200}
        assert "Drafting your guide" in browser.post("/sample").text

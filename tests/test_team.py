"""The main job on real Redis and PostgreSQL, with the worker in a process of its own."""

import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from glob import glob
from pathlib import Path

import httpx
import psycopg
import pytest
import redis

from annotations.importing import SAMPLE
from tests.needs import program
from tests.site import Site, eventually, signed_in

pytestmark = pytest.mark.services


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def running(process):
    try:
        yield process
    finally:
        process.terminate()
        process.wait(60)


def succeeds(*command):
    return subprocess.run(command, capture_output=True, check=False).returncode == 0


@pytest.fixture
def database_url():
    programs = os.path.dirname(os.path.realpath(program(*sorted(glob("/usr/lib/postgresql/*/bin/initdb")), "initdb")))
    user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root
    port = str(free_port())
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)
        options = {"user": user, "cwd": folder, "stdout": subprocess.DEVNULL}
        initdb = [
            f"{programs}/initdb",
            "-D",
            "data",
            "-U",
            "optionos",
            "-A",
            "trust",
            "-E",
            "UTF8",
            "--no-locale",
            "-N",
        ]
        subprocess.run(initdb, check=True, **options)
        server = [f"{programs}/postgres", "-D", "data", "-p", port, "-h", "127.0.0.1", "-k", ""]
        with running(subprocess.Popen(server, **options)):
            eventually(lambda: succeeds(f"{programs}/pg_isready", "-h", "127.0.0.1", "-p", port))
            yield f"postgresql://optionos@127.0.0.1:{port}/postgres"


@contextmanager
def redis_on(port):
    command = [program("redis-server"), "--port", str(port), "--bind", "127.0.0.1", "--save", ""]
    with running(subprocess.Popen(command, stdout=subprocess.DEVNULL)):
        eventually(lambda: succeeds(program("redis-cli"), "-p", str(port), "ping"))
        yield redis.Redis("127.0.0.1", port)


def test_every_database_test_passes_on_postgresql_too(database_url, tmp_path):
    not_inherited = {"DJANGO_SETTINGS_MODULE": "", "PYTEST_ADDOPTS": ""}  # conftest loads the settings
    tests = subprocess.run(
        [sys.executable, "-m", "pytest", "tests", "-m", "django_db", "--tb=short", "--basetemp", tmp_path / "inner"],
        env=os.environ | {"TEST_DATABASE_URL": database_url} | not_inherited,
        cwd=Path(__file__).parent.parent,
        capture_output=True,
        text=True,
        check=False,
    )
    assert tests.returncode == 0, tests.stdout[-8000:]
    assert "database: postgresql" in tests.stdout


@pytest.mark.whisper
def test_a_separate_worker_drafts_and_publishes_and_outlives_redis(tmp_path, database_url):
    port = free_port()
    site = Site(tmp_path / "data", DATABASE_URL=database_url, REDIS_URL=f"redis://127.0.0.1:{port}/0")

    def job_states():
        with psycopg.connect(database_url) as database:
            return dict(database.execute("SELECT task, state FROM jobs_job"))

    with site, redis_on(port) as broker:
        browser = signed_in(site)
        progress = browser.post("/sample").url
        time.sleep(1)
        assert job_states() == {"optionos.narrate": "waiting"}, "the server leaves the work to the worker"
        assert broker.llen("optionos") == 1
        broker.flushall()  # the message is lost, but the job is not

        with running(site.spawn("worker")):
            editor = eventually(lambda: "/guides/" in (page := browser.get(progress)).url.path and page, 300)
            word = int(re.search(r'data-word="(\d+)"', editor.text)[1])
            browser.post(f"{editor.url}edit", json={"type": "words", "words": [word], "text": "Şimdi"})
            browser.post(f"{editor.url}edit", json={"type": "header", "name": "slug", "value": "team"})

            broker.shutdown()
            assert "Publishing" in browser.post(f"{editor.url}publish").text
            with redis_on(port):
                eventually(lambda: job_states()["optionos.publish"] == "done", 120)
                page = httpx.get(f"{site.url}/g/team/").text
                assert "Şimdi" in page
                assert "select_related" in page
                assert httpx.get(site.run("publish", site.run("import", SAMPLE))).text.count("<figure") == 3
    assert not list(site.home.glob("*.sqlite3"))

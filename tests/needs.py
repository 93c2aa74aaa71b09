"""Real parts that tests need. A missing one skips the test on a laptop and fails it under CI."""

import os
import shutil

import pytest


def missing(what):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not available")


def program(*names):
    return next(filter(None, map(shutil.which, names)), None) or missing(names[0])

"""Where optionOS keeps things. Hooks import this, so it loads next to nothing."""

import os
import sys
from pathlib import Path


def data_home() -> Path:
    """Everything the user stores. It may not exist yet."""
    if home := os.environ.get("OPTIONOS_HOME"):
        return Path(home).expanduser().absolute()
    if sys.platform != "win32":  # importing platformdirs would double a hook's start-up
        usual = "Library/Application Support" if sys.platform == "darwin" else ".local/share"
        return Path(os.environ.get("XDG_DATA_HOME", "").strip() or Path.home() / usual) / "optionos"
    from platformdirs import user_data_path

    return user_data_path("optionos", appauthor=False)


def make_data_home() -> Path:
    """The data folder, made if need be and readable by its owner alone."""
    home = data_home()
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    if home.stat().st_mode & 0o077:
        home.chmod(0o700)
    return home


def cache_home() -> Path:
    """What can be fetched or computed again, such as speech models."""
    if cache := os.environ.get("OPTIONOS_CACHE"):
        return Path(cache).expanduser().absolute()
    from platformdirs import user_cache_path

    return user_cache_path("optionos", appauthor=False)

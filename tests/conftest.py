import os
import tempfile

from optionos.paths import cache_home

# Models are too large to fetch for every run, so the cache stays the user's. All else is temporary.
os.environ["OPTIONOS_CACHE"] = str(cache_home())
_scratch = tempfile.TemporaryDirectory(prefix="optionos-tests-")
os.environ["OPTIONOS_HOME"] = os.path.join(_scratch.name, "data")
os.environ["HOME"] = _scratch.name

"""Where things are kept that can be made again."""

import atexit
import os
import shutil
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path


@cache
def cache_folder() -> Path:
    """The user's. A container may have none to write to, and then nothing outlasts the process."""
    with suppress(OSError):
        if os.access(folder := user_cache_path("parlour", ensure_exists=True), os.W_OK):
            return folder
    atexit.register(shutil.rmtree, passing := tempfile.mkdtemp(prefix="parlour-"), True)
    return Path(passing)

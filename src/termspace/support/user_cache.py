"""Where things that are slow to build are kept for this user."""

import os
from pathlib import Path


def user_cache_folder() -> Path:
    """`TERMSPACE_CACHE`, or the system's usual place. Raises OSError for a user with no home."""
    import platformdirs

    try:
        return Path(
            os.environ.get("TERMSPACE_CACHE") or platformdirs.user_cache_dir("termspace")
        ).expanduser()
    except RuntimeError as error:
        raise FileNotFoundError("this user has no home folder") from error

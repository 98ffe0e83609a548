"""How the benchmarks and the tests start aspectstream's processes."""

import os
import sys
from collections.abc import Mapping

# -P keeps the working folder off the import path, as the console script does.
COMMAND = [sys.executable, "-P", "-m", "aspectstream"]


def environment(settings: Mapping[str, object]) -> dict[str, str]:
    """These settings, and none of the user's own but their cache, so that no run can reach their servers."""
    kept = {
        name: value
        for name, value in os.environ.items()
        if not name.upper().startswith("ASPECTSTREAM_") or name == "ASPECTSTREAM_CACHE_DIR"
    }
    return kept | {f"ASPECTSTREAM_{name.upper()}": str(value) for name, value in settings.items()}

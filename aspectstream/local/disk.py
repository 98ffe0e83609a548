"""Whether a folder can still be written to. A server that dies of a full disk cannot even log why."""

import os
from pathlib import Path
from tempfile import TemporaryFile

_PROBE_BYTES = 2**20


def disk_trouble(folder: Path) -> str | None:
    """By a trial write, which also meets a quota, a lack of inodes and a disk that has become read-only."""
    try:
        with TemporaryFile(dir=folder) as probe:
            probe.write(os.urandom(_PROBE_BYTES))
            probe.flush()
    except OSError as error:
        return f"Cannot write to {folder}: {error.strerror}. Free some of that disk, or use another with --data-dir."
    return None

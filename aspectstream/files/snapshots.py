"""Snapshots as the user names them."""

from pathlib import Path
from typing import TYPE_CHECKING

from aspectstream.errors import CommandError

if TYPE_CHECKING:
    from models.snapshot import Snapshot


def read_snapshot(name: str, *, lang: str) -> "Snapshot":
    """`name` is a file, or `starter` for the one that ships for `lang`."""
    from models.snapshot import Snapshot, SnapshotError, load_starter  # NumPy, which a pool's parent may never need

    try:
        return load_starter(lang) if name == "starter" else Snapshot.from_bytes(Path(name).read_bytes())
    except FileNotFoundError:
        raise CommandError(f"There is no model {name}. Name a file that `train` wrote, or `starter`.") from None
    except SnapshotError as error:
        raise CommandError(f"{name} is not a usable model: {error}") from None

"""Snapshots as the user names them."""

from pathlib import Path

from models.snapshot import Snapshot, SnapshotError, load_starter

from aspectstream.errors import CommandError


def read_snapshot(name: str, *, lang: str) -> Snapshot:
    """`name` is a file, or `starter` for the one that ships for `lang`."""
    if name == "starter":
        return load_starter(lang)
    try:
        return Snapshot.from_bytes(Path(name).read_bytes())
    except SnapshotError as error:
        raise CommandError(f"{name} is not a usable model: {error}") from None

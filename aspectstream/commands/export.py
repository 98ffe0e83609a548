import logging
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import BinaryIO

from aspectstream.client.http import Worker, with_query
from aspectstream.errors import CommandError
from aspectstream.files.output import atomic_output
from dashboard.export import TABLES, write_table
from dashboard.store import Store, StoreBusyError, StoreError
from streams.settings import Settings
from streams.stats import Stats

log = logging.getLogger(__name__)


def export(folder: Path, settings: Settings, *, http: str | None) -> None:
    """No file is replaced until all are whole."""
    with ExitStack() as stack:
        write = _source(stack, settings, http)
        folder.mkdir(parents=True, exist_ok=True)
        for table in TABLES:
            write(table, stack.enter_context(atomic_output(folder / f"{table}.parquet")))
    log.info("Wrote %s to %s.", ", ".join(f"{table}.parquet" for table in TABLES), folder)


def _source(stack: ExitStack, settings: Settings, http: str | None) -> Callable[[str, BinaryIO], object]:
    """A running system, or else the file that its dashboard role left."""
    try:
        worker = Worker.find(settings, http)
        stats = worker.get("/stats", Stats)
    except CommandError as refusal:
        if http or not settings.dashboard_file.exists():
            raise
        try:
            store = stack.enter_context(Store(settings.dashboard_file))
        except StoreError as error:
            raise refusal if isinstance(error, StoreBusyError) else CommandError(str(error)) from None
        log.info("No system answers, so this is the dashboard as it was left in %s.", settings.dashboard_file)
        return partial(write_table, store)
    if stats.restoring or stats.dashboard.lag:
        log.warning("The dashboard is catching up, so some reviews are not yet in the export. `status` shows how many.")
    return lambda table, stream: worker.download(with_query("/api/export", table=table), stream)

"""Child processes for CPU-bound work. Only they import NumPy, spaCy and the trainer."""

import logging
import multiprocessing
import os
import signal
import threading
from concurrent.futures import ProcessPoolExecutor

from streams.logs import service_handler


def spawn_child(*, niceness: int = 0) -> ProcessPoolExecutor:
    """One fresh process that runs calls in the order given and dies with its parent."""
    # The child starts as `python -c`, which would otherwise import from the user's working folder.
    os.environ["PYTHONSAFEPATH"] = "1"
    # After kill -9, multiprocessing's helper cleans up, and would say so in lines that are no log records.
    os.environ.setdefault("PYTHONWARNINGS", "ignore:resource_tracker")
    # Left to itself, glibc keeps the large blocks of every snapshot and word cache that has been dropped.
    # Below these sizes lie the networks' arrays, which would otherwise be mapped anew for every layer.
    os.environ.setdefault("MALLOC_MMAP_THRESHOLD_", str(4 << 20))
    os.environ.setdefault("MALLOC_TRIM_THRESHOLD_", str(16 << 20))
    level = logging.getLogger("streams").getEffectiveLevel()
    child = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _prepare, (niceness, level))
    child.submit(int)  # starts it
    # While the parent holds this end too, it waits for ever for the rest of an answer from a child that was killed.
    child._result_queue._writer.close()  # type: ignore[attr-defined]
    return child


def kill_child(child: ProcessPoolExecutor) -> None:
    """End the process now, whatever it is doing. Children write nothing, so nothing is left half done."""
    for process in list((child._processes or {}).values()):
        process.kill()
    child.shutdown(cancel_futures=True)


def _prepare(niceness: int, log_level: int) -> None:
    # Ctrl-C and service managers signal the whole group, and the parent needs its child while it drains.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    os.nice(niceness)
    logging.basicConfig(level=logging.WARNING, handlers=[service_handler()])
    logging.captureWarnings(True)
    for package in ("streams", "trainer", "models"):
        logging.getLogger(package).setLevel(log_level)


def _exit_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)

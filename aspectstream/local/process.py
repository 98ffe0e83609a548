"""Child processes that restart when they die and never outlive this one."""

import logging
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from aspectstream.errors import CommandError
from aspectstream.local.disk import disk_trouble

log = logging.getLogger(__name__)

POLL_SECONDS = 0.1
STOP_SECONDS = 30
LONGEST_PAUSE_SECONDS = 30

# The kernel closes our end of the watchdog's pipe however we die, kill -9 included.
_WATCHDOG = ("/bin/sh", "-c", "read _; kill -s KILL 0")


@dataclass(frozen=True, kw_only=True)
class Program:
    name: str
    command: Sequence[str | Path]
    env: Mapping[str, str] | None = None
    folder: Path | None = None
    log_file: Path | None = None
    """Takes the program's output, which otherwise goes to our standard error."""
    is_ready: Callable[[], bool] = lambda: True
    start_seconds: float = 180


@contextmanager
def supervised(program: Program) -> Iterator[None]:
    """Enter once the program is ready. Until the block ends, start it again whenever it dies."""
    with launched(program) as wait_until_ready:
        wait_until_ready()
        yield


@contextmanager
def launched(program: Program) -> Iterator[Callable[[], None]]:
    """Like `supervised`, but enter at once, so that programs can start side by side. Yield a function that waits."""
    stopping = threading.Event()
    if program.log_file:
        program.log_file.write_bytes(b"")
    with ExitStack() as current:

        def restart_on_exit(process: subprocess.Popen[bytes]) -> None:
            pause, started = 0.5, time.monotonic()
            while not stopping.wait(POLL_SECONDS):
                if process.poll() is None:
                    continue
                crashing = time.monotonic() - started < LONGEST_PAUSE_SECONDS
                pause = min(2 * pause, LONGEST_PAUSE_SECONDS) if crashing else 1
                exited = f"{program.name} exited with status {process.returncode}; restarting it in {pause:.0f} s."
                log.warning("%s %s", exited, _cause(program))
                current.close()
                if not stopping.wait(pause):
                    process, started = current.enter_context(_tethered(program)), time.monotonic()

        first = current.enter_context(_tethered(program))
        watcher = threading.Thread(target=restart_on_exit, args=(first,), daemon=True)

        def wait_until_ready() -> None:
            _wait_until_ready(program, first)
            watcher.start()

        try:
            yield wait_until_ready
        finally:
            stopping.set()
            if watcher.is_alive():
                watcher.join()


@contextmanager
def _tethered(program: Program) -> Iterator[subprocess.Popen[bytes]]:
    # The program shares a process group with its watchdog alone: Ctrl-C then reaches only us, so we can stop things
    # in order, and the watchdog's one signal takes the program's own children too.
    with ExitStack() as stack:
        watchdog = stack.enter_context(subprocess.Popen(_WATCHDOG, stdin=subprocess.PIPE, process_group=0))
        output = stack.enter_context(program.log_file.open("ab")) if program.log_file else 2
        process = subprocess.Popen(
            program.command,
            env=program.env,
            cwd=program.folder,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            process_group=watchdog.pid,
        )
        try:
            yield process
        finally:
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(STOP_SECONDS)
            process.kill()
            process.wait()


def _wait_until_ready(program: Program, process: subprocess.Popen[bytes]) -> None:
    deadline = time.monotonic() + program.start_seconds
    while not program.is_ready():
        if process.poll() is not None:
            raise _start_failure(program, f"exited with status {process.returncode} before it was ready")
        if time.monotonic() > deadline:
            raise _start_failure(program, f"was not ready within {program.start_seconds:.0f} s")
        time.sleep(POLL_SECONDS)


def _start_failure(program: Program, what: str) -> CommandError:
    ending = log_ending(program.log_file) if program.log_file else ""
    return CommandError(f"{program.name} {what}. {_cause(program)}" + (ending and f" The log ends:\n{ending}"))


def _cause(program: Program) -> str:
    if not program.log_file:
        return "Its messages are above."
    return disk_trouble(program.log_file.parent) or f"Its messages are in {program.log_file}."


def log_ending(log_file: Path) -> str:
    return "\n".join(log_file.read_text(errors="replace").splitlines()[-15:])

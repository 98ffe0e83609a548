"""An append-only Valkey on loopback, behind a password that only this user can read."""

import logging
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from redis import Redis, RedisError

from aspectstream.local.conda import conda_prefix
from aspectstream.local.ports import LOOPBACK, remembered_port
from aspectstream.local.process import Program, supervised

log = logging.getLogger(__name__)

_CONFIGURATION = """\
bind {host}
port {port}
requirepass {password}
# Kafka offsets are committed on the strength of a reply, so each reply waits for the disk.
appendonly yes
appendfsync always
save ""
"""


def valkey_server() -> Path:
    return conda_prefix("valkey-9", "valkey-server 9.*") / "bin" / "valkey-server"


def saved_url(folder: Path) -> str | None:
    """The URL, with its password, of the server that last kept its data in `folder`."""
    return (folder / "url").read_text() if (folder / "url").exists() else None


@contextmanager
def local_valkey(folder: Path) -> Iterator[str]:
    """Run a server that keeps its data in `folder`, and yield its Redis URL."""
    server = valkey_server()
    folder.mkdir(parents=True, exist_ok=True)
    folder.chmod(0o700)
    port = remembered_port(folder / "port")
    password = urlsplit(saved_url(folder) or "").password or secrets.token_hex(24)
    for secret in ("valkey.conf", "url"):
        (folder / secret).touch(mode=0o600)
    (folder / "valkey.conf").write_text(_CONFIGURATION.format(host=LOOPBACK, port=port, password=password))
    url = f"redis://:{password}@{LOOPBACK}:{port}/0"
    (folder / "url").write_text(url)
    log.info("Starting Valkey on %s:%d", LOOPBACK, port)
    program = Program(
        name="Valkey",
        command=[server, "valkey.conf"],
        folder=folder,
        log_file=folder / "valkey.log",
        is_ready=lambda: _answers(url),
        start_seconds=3600,  # It replays its whole log first.
    )
    with supervised(program):
        yield url


def _answers(url: str) -> bool:
    try:
        with Redis.from_url(url, socket_timeout=1) as client:
            client.dbsize()  # Refused until the data is loaded.
    except RedisError:
        return False
    return True

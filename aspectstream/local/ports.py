"""Loopback ports for local servers."""

import socket
from pathlib import Path

LOOPBACK = "127.0.0.1"


def remembered_port(note: Path) -> int:
    """The port written in `note` if it is still free, so that clients find a restarted server; else any free one."""
    try:
        probe = socket.create_server((LOOPBACK, int(note.read_text())))
    except (OSError, ValueError):
        probe = socket.create_server((LOOPBACK, 0))
    with probe:
        port: int = probe.getsockname()[1]
        # A closed connection lingers for a minute. Until then the system gives its port to nobody who asks for any.
        with socket.create_connection((LOOPBACK, port)):
            probe.accept()[0].close()
    note.write_text(str(port))
    return port

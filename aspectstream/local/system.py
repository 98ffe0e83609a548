"""The whole system on one machine: the servers that were not given, a worker, a trainer and a dashboard."""

import json
import logging
import os
import socket
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path
from typing import TypeVar

from filelock import FileLock, Timeout

from aspectstream.client.endpoints import Endpoints, published, withdraw
from aspectstream.client.http import is_ready
from aspectstream.errors import CommandError
from aspectstream.local.disk import disk_trouble
from aspectstream.local.kafka import launched_kafka
from aspectstream.local.ports import LOOPBACK, remembered_port
from aspectstream.local.process import Program, launched, supervised
from aspectstream.local.valkey import local_valkey
from models.cache import FetchError
from streams.settings import Settings
from streams.web.access import base_url

log = logging.getLogger(__name__)

T = TypeVar("T")

# On first use a worker downloads its language's pipeline before it is ready.
WORKER_START_SECONDS = 3600


@contextmanager
def running_system(settings: Settings, *, quiet: bool = False) -> Iterator[Endpoints]:
    """Enter once reviews are being answered. When `quiet`, the roles log to the data folder, not to standard error."""
    folder = settings.data_dir
    with ExitStack() as stack:  # Unwinds in reverse: the worker drains while its servers are still up.
        stack.enter_context(_sole_use(folder))
        withdraw(folder)
        port = _claim_port(settings)
        wait_for_kafka: Callable[[], None]
        if settings.kafka:
            kafka, wait_for_kafka = settings.kafka, lambda: None
        else:
            kafka, wait_for_kafka = _start(stack, launched_kafka(folder / "kafka"), instead="--kafka HOST:PORT")
        redis = settings.redis or _start(stack, local_valkey(folder / "valkey"), instead="--redis URL")
        endpoints = Endpoints(kafka, base_url(settings.host, port))
        shared = settings.model_copy(update={"kafka": kafka, "redis": redis, "port": port})
        dashboard_port = settings.dashboard_port or remembered_port(folder / "dashboard-port")
        # Workers on other machines can only be there if the servers are too.
        dashboard_host = settings.host if settings.kafka and settings.redis else LOOPBACK

        def role(name: str, http: str | None, **own: object) -> Program:
            return Program(
                name=f"The {name}",
                # -P keeps the user's folder, which may hold a models.py of its own, off the import path.
                command=[sys.executable, "-P", "-m", "aspectstream", name],
                env=_environment(shared.model_copy(update=own)),
                log_file=folder / f"{name}.log" if quiet else None,
                is_ready=lambda: not http or is_ready(http),
                start_seconds=WORKER_START_SECONDS,
            )

        log.info("Starting the worker, the dashboard and the trainer (the first time, the worker fetches its parser)")
        dashboard_http = base_url(dashboard_host, dashboard_port)
        dashboard = role("dashboard", dashboard_http, host=dashboard_host, dashboard_port=dashboard_port)
        wait_for_worker = stack.enter_context(launched(role("worker", endpoints.http)))
        wait_for_dashboard = stack.enter_context(launched(dashboard))
        wait_for_kafka()  # Only now: it starts while the worker loads its models.
        wait_for_worker()
        wait_for_dashboard()
        stack.enter_context(supervised(role("trainer", None)))
        stack.enter_context(published(endpoints, folder))
        yield endpoints


@contextmanager
def _sole_use(folder: Path) -> Iterator[None]:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if trouble := disk_trouble(folder):
        raise CommandError(trouble)
    try:
        held = FileLock(folder / "run.lock").acquire(blocking=False)
    except Timeout:
        raise CommandError(
            f"Another `aspectstream run` is using {folder}. Stop it, or give this one its own --data-dir."
        ) from None
    with held:
        yield


def _claim_port(settings: Settings) -> int:
    """Chosen here, not by the worker, so that a restarted worker keeps the published address."""
    if settings.port == 0:
        return remembered_port(settings.data_dir / "http-port")
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        socket.create_server((settings.host, settings.port), family=family).close()
    except OSError as error:
        raise CommandError(
            f"Cannot listen on {settings.host}:{settings.port}: {error.strerror}. "
            "Choose another with --port, or --port 0 for any free one."
        ) from None
    return settings.port


def _start(stack: ExitStack, server: AbstractContextManager[T], *, instead: str) -> T:
    try:
        return stack.enter_context(server)
    except FetchError as error:
        raise CommandError(f"{error}\nCheck the network, or give `run` a server of your own with {instead}.") from error


def _environment(settings: Settings) -> Mapping[str, str]:
    """The same settings as variables: unlike a command line, they keep a password from other users."""
    replaced = {f"ASPECTSTREAM_{name.upper()}" for name in ("config", *Settings.model_fields)}
    env = {name: value for name, value in os.environ.items() if name.upper() not in replaced}
    for name, value in settings.model_dump(mode="json", exclude_none=True).items():
        if isinstance(value, list):
            value = ",".join(map(str, value))
        env[f"ASPECTSTREAM_{name.upper()}"] = value if isinstance(value, str) else json.dumps(value)
    return env

"""One Kafka and one Valkey for the whole test run. Tests keep apart by their topic names and key prefixes."""

import logging
import os
import warnings
from contextlib import ExitStack

import pytest

from aspectstream.local.kafka import local_kafka, mock_kafka
from aspectstream.local.valkey import local_valkey
from models.cache import FetchError
from models.process import tune_process

DOWNLOADS = {"russian": "its 640 MB pipeline", "western": "six pipelines of 60 MB"}


def pytest_configure():
    tune_process()  # The processes that run the tests start later, and inherit the limits on threads.


def pytest_collection_modifyitems(items):
    for marker, download in DOWNLOADS.items():
        skip = pytest.mark.skipif(
            not os.environ.get(marker.upper()), reason=f"set {marker.upper()}=1 to fetch {download}"
        )
        for item in items:
            if item.get_closest_marker(marker):
                item.add_marker(skip)


@pytest.fixture(scope="session")
def broker(tmp_path_factory):
    """(address, is_apache_kafka)"""
    with ExitStack() as stack:
        try:
            found = stack.enter_context(local_kafka(tmp_path_factory.mktemp("kafka"))), True
        except FetchError as error:
            warnings.warn(f"{error}\nTests that can will use librdkafka's mock cluster; the rest skip.", stacklevel=1)
            found = stack.enter_context(mock_kafka()), False
        yield found


@pytest.fixture(scope="session")
def kafka(broker):
    """Apache Kafka's host:port. Tests that the mock cluster can also serve take `broker` instead."""
    address, is_apache_kafka = broker
    if not is_apache_kafka:
        pytest.skip("needs Apache Kafka, which could not be fetched")
    return address


@pytest.fixture(scope="session")
def redis_url(tmp_path_factory):
    with local_valkey(tmp_path_factory.mktemp("valkey")) as url:
        yield url


@pytest.fixture(autouse=True)
def usual_log_levels():
    """A command that is run in this process raises them, and the next test must not hear of it."""
    yield
    for package in ("aspectstream", "streams", "dashboard", "trainer", "models"):
        logging.getLogger(package).setLevel(logging.NOTSET)
